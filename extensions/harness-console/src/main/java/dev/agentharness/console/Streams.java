package dev.agentharness.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/** Opens and counts a console's event streams. */
final class Streams {
    static final int MAX_OPEN = 2_000;

    /** How long a stream may be silent. Only a write shows that its client has gone. */
    static final Duration HEARTBEAT = Duration.ofSeconds(5);

    private final Semaphore room = new Semaphore(MAX_OPEN);
    private volatile boolean closed;

    @FunctionalInterface
    interface Writer {
        void write(OutputStream out) throws IOException, InterruptedException;
    }

    Route.Raw open(HttpExchange exchange, Writer writer) {
        return () -> {
            if (!room.tryAcquire()) {
                throw new Refusal(503, "TOO_MANY_STREAMS", MAX_OPEN + " streams are already open.");
            }
            try {
                exchange.getResponseHeaders().set("Content-Type", Wire.EVENTS);
                exchange.getResponseHeaders().set("X-Accel-Buffering", "no");
                exchange.sendResponseHeaders(200, 0);
                beat(exchange.getResponseBody());
                writer.write(exchange.getResponseBody());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                room.release();
            }
        };
    }

    static void beat(OutputStream out) throws IOException {
        out.write(":\n\n".getBytes(UTF_8));
        out.flush();
    }

    boolean isOpen() {
        return !closed;
    }

    void close() {
        closed = true;
    }
}
