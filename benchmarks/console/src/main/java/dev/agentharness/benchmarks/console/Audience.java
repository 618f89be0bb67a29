package dev.agentharness.benchmarks.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.console.Console;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Listeners to one run's stream. The first never reads, and one thread reads for the rest. */
final class Audience implements AutoCloseable {
    private static final int TAIL = 1_000;

    private final List<SocketChannel> sockets = new ArrayList<>();
    private final Selector selector = Selector.open();
    private final CompletableFuture<Void> reading;

    Audience(Console console, String runId, int size) throws IOException {
        String request = "GET /api/runs/" + runId + "/stream HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer "
                + console.token() + "\r\n\r\n";
        for (int i = 0; i < size; i++) {
            SocketChannel socket = SocketChannel.open();
            sockets.add(socket);
            if (i == 0) {
                socket.setOption(StandardSocketOptions.SO_RCVBUF, 1_024);
            }
            socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), console.port()));
            socket.write(UTF_8.encode(request));
            socket.read(ByteBuffer.allocate(1));
            if (i > 0) {
                socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, "");
            }
        }
        reading = CompletableFuture.runAsync(() -> read(size - 1), task -> new Thread(task).start());
    }

    private void read(int streams) {
        ByteBuffer buffer = ByteBuffer.allocate(1 << 18);
        try {
            for (int open = streams; open > 0; selector.selectedKeys().clear()) {
                selector.select();
                for (SelectionKey key : selector.selectedKeys()) {
                    String tail = (String) key.attachment();
                    int length = ((SocketChannel) key.channel()).read(buffer.clear());
                    if (length >= 0) {
                        int kept = Math.min(length, TAIL);
                        key.attach(tail.substring(Math.max(0, tail.length() - TAIL))
                                + new String(buffer.array(), length - kept, kept, UTF_8));
                    } else if (tail.contains("RUN_COMPLETED")) {
                        key.cancel();
                        open--;
                    } else {
                        throw new IllegalStateException("A stream ended early: " + tail);
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Throws unless every reader is told that the run completed. */
    void awaitEnd() {
        reading.join();
    }

    @Override
    public void close() throws IOException {
        selector.close();
        for (SocketChannel socket : sockets) {
            socket.close();
        }
    }
}
