package dev.agentharness.mcp;

import static java.util.Objects.requireNonNull;

import io.modelcontextprotocol.client.McpAsyncClient;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpError;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** One child process or HTTP session. It ends when its last holder lets go, so replacing it cuts no call short. */
final class Session {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);
    /** A child may answer and then exit, and its answer is still being read. */
    private static final Duration LAST_WORDS = Duration.ofMillis(100);

    private final Sinks.Empty<Void> ended = Sinks.empty();
    private final AtomicInteger holders = new AtomicInteger(1);
    private final McpAsyncClient client;
    private volatile boolean stale;

    /** Makes a transport that tells {@code onEnd} if the server is known to be gone. */
    interface Dialer {
        McpClientTransport dial(Consumer<Throwable> onEnd);
    }

    private Session(Dialer dialer, Duration timeout) {
        client = McpClient.async(dialer.dial(ended::tryEmitError))
                .clientInfo(Wire.identity("agent-harness"))
                .initializationTimeout(timeout)
                .requestTimeout(timeout)
                .build();
    }

    static Session open(Dialer dialer, Duration timeout) {
        Session session = new Session(dialer, timeout);
        try {
            session.send(McpAsyncClient::initialize);
            return session;
        } catch (RuntimeException e) {
            session.release();
            throw e;
        }
    }

    <T> T send(Function<McpAsyncClient, Mono<T>> request) {
        Mono<T> gone = ended.asMono()
                .onErrorResume(cause -> Mono.delay(LAST_WORDS).then(Mono.error(cause)))
                .then(Mono.never());
        return requireNonNull(Mono.firstWithSignal(request.apply(client), gone).block());
    }

    /** One failed ping is final: the SDK renews a forgotten session itself, but each late 404 ends it again, mid-call. */
    boolean answers() {
        try {
            send(McpAsyncClient::ping);
            return !stale;
        } catch (McpError e) {
            return !stale;
        } catch (RuntimeException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw e; // A cancelled read says nothing about the server.
            }
            stale = true;
            return false;
        }
    }

    Session hold() {
        holders.incrementAndGet();
        return this;
    }

    void release() {
        if (holders.decrementAndGet() == 0) {
            ended.tryEmitError(new IOException("The connection is closed."));
            // Through a future, so that an interrupt cannot leave the child running.
            client.closeGracefully()
                    .timeout(CLOSE_TIMEOUT)
                    .onErrorComplete()
                    .toFuture()
                    .join();
        }
    }
}
