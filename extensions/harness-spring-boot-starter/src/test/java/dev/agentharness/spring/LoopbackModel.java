package dev.agentharness.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A Chat Completions server on loopback that gives scripted replies. */
final class LoopbackModel implements AutoCloseable {
    private record Reply(int status, String body) {}

    final List<JsonNode> requests = new CopyOnWriteArrayList<>();
    private final Queue<Reply> replies = new ConcurrentLinkedQueue<>();
    private final HttpServer server;

    LoopbackModel() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            requests.add(Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            Reply reply = replies.remove();
            exchange.getResponseHeaders()
                    .add("Content-Type", reply.status() == 200 ? "text/event-stream" : "application/json");
            exchange.sendResponseHeaders(reply.status(), 0);
            try (OutputStream body = exchange.getResponseBody()) {
                body.write(reply.body().getBytes(UTF_8));
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** With no finish reason, the stream just stops. */
    void streams(String finishReason, Object... deltas) {
        StringBuilder body = new StringBuilder();
        for (Object delta : deltas) {
            body.append(event(Map.of(
                    "choices",
                    List.of(Map.of("index", 0, "delta", delta instanceof String ? Map.of("content", delta) : delta)))));
        }
        if (finishReason != null) {
            body.append(event(Map.of(
                            "choices", List.of(Map.of("index", 0, "delta", Map.of(), "finish_reason", finishReason)))))
                    .append(event(Map.of(
                            "choices",
                            List.of(),
                            "usage",
                            Map.of("prompt_tokens", 10, "completion_tokens", 3, "total_tokens", 13))))
                    .append("data: [DONE]\n\n");
        }
        replies.add(new Reply(200, body.toString()));
    }

    void calls(String tool, String arguments) {
        streams(
                "tool_calls",
                Map.of(
                        "tool_calls",
                        List.of(Map.of(
                                "index",
                                0,
                                "id",
                                "call_0",
                                "type",
                                "function",
                                "function",
                                Map.of("name", tool, "arguments", arguments)))));
    }

    void fails(int status, String message) {
        replies.add(new Reply(
                status, Json.tree(Map.of("error", Map.of("message", message))).toString()));
    }

    private static String event(Map<String, ?> fields) {
        return "data: "
                + ((ObjectNode) Json.tree(fields))
                        .put("id", "r")
                        .put("model", "m")
                        .put("created", 1)
                        .put("object", "chat.completion.chunk")
                + "\n\n";
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
