package dev.agentharness.benchmarks.driver;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.agentharness.benchmarks.common.Contender;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A stateless stand-in for Chat Completions on loopback, on bare sockets so that it takes little from the two contenders.
 * The model {@code steps-N} calls {@code lookup} until the request holds N results, and then answers.
 */
final class StubModel implements AutoCloseable {
    private static final Pattern LENGTH = Pattern.compile("(?i)content-length: *(\\d+)");
    private static final String CALL = """
            null,"tool_calls":[{"id":"call_#","type":"function","function":{"name":"lookup","arguments":"{\\"key\\":\\"k#\\"}"}}]},"finish_reason":"tool_calls\"""";
    private static final String ANSWER = "\"done after # steps\"},\"finish_reason\":\"stop\"";

    private final ServerSocket server = new ServerSocket(0, 16_384, InetAddress.getLoopbackAddress());

    volatile int delayMillis;

    StubModel() throws IOException, ReflectiveOperationException {
        ThreadFactory light = Contender.lightThreads();
        daemon(Thread::new, () -> {
            while (true) {
                Socket socket = server.accept();
                // Platform threads answer soonest, but a burst has ten thousand connections.
                daemon(delayMillis == 0 ? Thread::new : light, () -> serve(socket));
            }
        });
    }

    String url() {
        return "http://127.0.0.1:" + server.getLocalPort() + "/v1";
    }

    private boolean serve(Socket socket) throws IOException, InterruptedException {
        try (socket) {
            socket.setTcpNoDelay(true);
            InputStream in = socket.getInputStream();
            byte[] buffer = new byte[8 << 10];
            int length = 0;
            int wanted = Integer.MAX_VALUE;
            for (int count = in.read(buffer); count > 0; count = in.read(buffer, length, buffer.length - length)) {
                length += count;
                wanted = wanted == Integer.MAX_VALUE
                        ? requestLength(new String(buffer, 0, Math.min(length, 1024), ISO_8859_1))
                        : wanted;
                buffer = length < buffer.length ? buffer : Arrays.copyOf(buffer, 2 * length);
                if (length >= wanted) {
                    if (delayMillis > 0) {
                        Thread.sleep(delayMillis);
                    }
                    socket.getOutputStream().write(reply(new String(buffer, 0, length, ISO_8859_1)));
                    length = 0;
                    wanted = Integer.MAX_VALUE;
                }
            }
            return true;
        }
    }

    private static int requestLength(String start) {
        int headers = start.indexOf("\r\n\r\n");
        Matcher length = LENGTH.matcher(start);
        return headers >= 0 && length.find() ? headers + 4 + Integer.parseInt(length.group(1)) : Integer.MAX_VALUE;
    }

    private static byte[] reply(String request) {
        int model = request.indexOf("\"steps-") + "\"steps-".length();
        int steps = Integer.parseInt(request, model, request.indexOf('"', model), 10);
        int results = 0;
        // Counts real results, which start with their key, so that an error sent in their place never ends the loop.
        for (int at = request.indexOf("\"k0 "); at >= 0; at = request.indexOf("\"k" + results + " ", at)) {
            results++;
        }
        String body =
                "{\"id\":\"c\",\"created\":1700000000,\"model\":\"stub\",\"object\":\"chat.completion\",\"choices\":[{\"index\":0,\"message\":{\"role\":\"assistant\",\"content\":"
                        + (results < steps ? CALL : ANSWER).replace("#", String.valueOf(results))
                        + "}],\"usage\":{\"prompt_tokens\":100,\"completion_tokens\":10,\"total_tokens\":110}}";
        return ("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: " + body.length() + "\r\n\r\n"
                        + body)
                .getBytes(ISO_8859_1);
    }

    private static void daemon(ThreadFactory threads, Callable<Boolean> work) {
        // The task swallows the exception with which a closed socket ends it.
        Thread thread = threads.newThread(new FutureTask<>(work));
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
