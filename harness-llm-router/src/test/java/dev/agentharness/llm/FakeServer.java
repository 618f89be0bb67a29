package dev.agentharness.llm;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.core.json.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** An HTTP server on bare loopback sockets, so that a test decides about every byte, pause and disconnect. */
final class FakeServer implements AutoCloseable {
    record Request(String line, Map<String, String> headers, String body) {
        JsonNode json() {
            return Json.parse(body);
        }
    }

    interface Handler {
        void handle(Request request, Reply reply) throws Exception;
    }

    /** A reply in the making. The connection is closed unless it was ended properly. */
    static final class Reply {
        private final Socket socket;
        private boolean ended;

        Reply(Socket socket) {
            this.socket = socket;
        }

        Reply head(int status, String... headers) throws IOException {
            write(("HTTP/1.1 " + status + " X\r\nTransfer-Encoding: chunked\r\n"
                            + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining()) + "\r\n")
                    .getBytes(UTF_8));
            return this;
        }

        Reply piece(String text) throws IOException {
            return piece(text.getBytes(UTF_8));
        }

        Reply piece(byte[] bytes) throws IOException {
            if (bytes.length > 0) {
                write(RequestBody.concat(List.of(
                        (Integer.toHexString(bytes.length) + "\r\n").getBytes(UTF_8), bytes, "\r\n".getBytes(UTF_8))));
            }
            return this;
        }

        Reply inPieces(byte[] bytes, Random random) throws IOException {
            for (int at = 0, size; at < bytes.length; at += size) {
                size = 1 + random.nextInt(random.nextBoolean() ? 3 : 60);
                piece(Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + size)));
            }
            return this;
        }

        void end() throws IOException {
            write("0\r\n\r\n".getBytes(UTF_8));
            ended = true;
        }

        void send(int status, String body, String... headers) throws IOException {
            head(status, headers).piece(body).end();
        }

        /** Says nothing until the client closes the socket. */
        void hang() {
            try {
                socket.getInputStream().transferTo(OutputStream.nullOutputStream());
            } catch (IOException reset) {
                // That is a close too.
            }
        }

        private void write(byte[] bytes) throws IOException {
            socket.getOutputStream().write(bytes);
        }
    }

    final Deque<Request> requests = new ConcurrentLinkedDeque<>();
    final AtomicInteger connections = new AtomicInteger();
    volatile Handler handler;

    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    FakeServer(Handler handler) {
        this.handler = handler;
        try {
            listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        var unused = threads.submit(this::accept);
    }

    static FakeServer answering(String body) {
        return new FakeServer((request, reply) -> reply.send(200, body));
    }

    String url() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    JsonNode lastBody() {
        return requests.getLast().json();
    }

    private Void accept() throws IOException {
        while (true) {
            Socket socket = listener.accept();
            sockets.add(socket);
            connections.incrementAndGet();
            var unused = threads.submit(() -> serve(socket));
        }
    }

    private Void serve(Socket socket) throws Exception {
        try (socket) {
            socket.setTcpNoDelay(true);
            BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
                in.lines()
                        .takeWhile(header -> !header.isEmpty())
                        .map(header -> header.split(": ", 2))
                        .forEach(header -> headers.put(header[0], header[1]));
                byte[] body = new byte[Integer.parseInt(headers.get("Content-Length"))];
                for (int i = 0; i < body.length; i++) {
                    body[i] = (byte) in.read();
                }
                Request request = new Request(line, headers, new String(body, UTF_8));
                Reply reply = new Reply(socket);
                requests.add(request);
                handler.handle(request, reply);
                if (!reply.ended) {
                    break;
                }
            }
        } finally {
            sockets.remove(socket);
        }
        return null;
    }

    void dropConnections() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        dropConnections();
        threads.shutdownNow();
    }
}
