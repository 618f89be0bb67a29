package dev.agentharness.mcp;

import dev.agentharness.core.error.RefusedException;
import io.modelcontextprotocol.client.McpAsyncClient;
import io.modelcontextprotocol.spec.McpError;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Keeps a live session with one server. It reconnects before a request and never after, so it sends none twice. */
final class Link {
    private final Session.Dialer dialer;
    private final Duration timeout;
    private final ReentrantLock lock = new ReentrantLock();

    // Guarded by lock.
    private @Nullable Session current;
    private boolean closed;

    Link(Session.Dialer dialer, Duration timeout) {
        this.dialer = dialer;
        this.timeout = timeout;
    }

    /** @throws RefusedException if the request was not sent; any other exception leaves that open */
    <T> T send(Function<McpAsyncClient, Mono<T>> request) {
        return PoolSparing.call(() -> exchange(request));
    }

    private <T> T exchange(Function<McpAsyncClient, Mono<T>> request) {
        Session session;
        try {
            session = live();
        } catch (RuntimeException e) {
            var refusal = new RefusedException(
                    "MCP_UNREACHABLE",
                    "The MCP server cannot be reached, so the call was not sent: " + McpError.findRootCause(e));
            refusal.addSuppressed(e);
            throw refusal;
        }
        try {
            return session.send(request);
        } finally {
            session.release();
        }
    }

    /** A ping goes first because the SDK's errors do not tell a request that never left from one whose answer was lost. */
    private Session live() {
        Session session = hold(null);
        try {
            return session.answers() ? session.hold() : hold(session);
        } finally {
            session.release();
        }
    }

    private Session hold(@Nullable Session stale) {
        lock.lock();
        try {
            if (closed) {
                throw new IllegalStateException("The connection is closed.");
            }
            if (current == stale) {
                drop();
            }
            if (current == null) {
                current = Session.open(dialer, timeout);
            }
            return current.hold();
        } finally {
            lock.unlock();
        }
    }

    void close() {
        lock.lock();
        try {
            closed = true;
            drop();
        } finally {
            lock.unlock();
        }
    }

    private void drop() {
        Session old = current;
        current = null;
        if (old != null) {
            old.release();
        }
    }
}
