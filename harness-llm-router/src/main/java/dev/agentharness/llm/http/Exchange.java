package dev.agentharness.llm.http;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.EndpointDetails;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.jspecify.annotations.Nullable;

/** One request in flight, and its reply once the headers have come. */
public final class Exchange {
    /** How long to wait for the end of a body whose meaning is complete, in order to use the connection again. */
    private static final long DRAIN_NANOS = 100_000_000;

    /** A connection that closes later than this was open when the request arrived. */
    private static final long STALE_NANOS = 1_000_000_000;

    private final HttpPost post;
    private final Deadlines deadlines;
    private final Thread thread = Thread.currentThread();
    private final long start = System.nanoTime();

    private volatile long lastProgress = start;
    private volatile Duration patience;
    private volatile boolean begun;
    private volatile boolean cancelled;
    private volatile @Nullable String timedOut;
    private volatile boolean over;

    private @Nullable ClassicHttpResponse response;
    private InputStream body = InputStream.nullInputStream();
    private boolean drained;

    Exchange(HttpPost post, Deadlines deadlines) {
        this.post = post;
        this.deadlines = deadlines;
        this.patience = deadlines.firstByte();
    }

    void open(ClassicHttpResponse received) throws IOException {
        response = received;
        HttpEntity entity = received.getEntity();
        body = entity == null ? body : entity.getContent();
    }

    public int status() {
        return requireNonNull(response).getCode();
    }

    public @Nullable String header(String name) {
        Header header = requireNonNull(response).getFirstHeader(name);
        return header == null ? null : header.getValue();
    }

    public InputStream body() {
        return body;
    }

    /** Restarts the idle timer. Keep-alive comments and pings are not progress: a stalled stream still sends them. */
    public void progress() {
        lastProgress = System.nanoTime();
        if (!begun) {
            patience = deadlines.idle();
            begun = true;
        }
    }

    void cancel() {
        cancelled = true;
        abort();
    }

    void check(long now) {
        if (thread.isInterrupted()) {
            // An interrupt does not reach a platform thread that is blocked on a socket.
            cancel();
        } else if (now - start > TimeUnit.NANOSECONDS.convert(deadlines.total())) {
            timeOut("the reply was not complete after " + deadlines.total() + " (total timeout)");
        } else if (now - lastProgress > TimeUnit.NANOSECONDS.convert(patience)) {
            timeOut(
                    begun
                            ? "the reply stalled for " + patience + " (idle timeout)"
                            : "no reply began within " + patience + " (first-byte timeout)");
        }
    }

    private void timeOut(String why) {
        timedOut = why;
        abort();
    }

    private void abort() {
        if (!over) {
            post.cancel();
        }
    }

    void drain() {
        lastProgress = System.nanoTime();
        patience = Duration.ofNanos(DRAIN_NANOS);
        try {
            drained = body.read() < 0 || (body.skip(4096) < 4096 && body.read() < 0);
        } catch (IOException e) {
            // The reply was already whole; only the connection is lost.
        }
    }

    /** Closing a body that was not read to its end would go on reading it, so such a connection is cut first. */
    void end() {
        if (!drained) {
            post.cancel();
        }
        over = true;
        try {
            if (response != null) {
                response.close();
            }
        } catch (IOException e) {
            // The outcome is settled, and the pool has dropped the connection.
        }
    }

    /** Servers close idle connections without notice, and the next request on one fails at once, unread. */
    boolean metStaleConnection(IOException failure, @Nullable EndpointDetails connection) {
        boolean closed = failure instanceof NoHttpResponseException || failure instanceof SocketException;
        return closed
                && response == null
                && connection != null
                && connection.getResponseCount() > 0
                && System.nanoTime() - start < STALE_NANOS;
    }

    IOException explain(Exception e) {
        if (cancelled || thread.isInterrupted()) {
            throw new CancellationException("The model call was cancelled.");
        }
        String why = timedOut;
        if (why != null) {
            return new SocketTimeoutException(why);
        }
        if (e instanceof IOException failure) {
            return failure;
        }
        throw (RuntimeException) e;
    }
}
