package dev.agentharness.cli;

import com.sun.net.httpserver.HttpServer;
import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.databind.JsonNode;

/** A Chat Completions endpoint on loopback that repeats the last message. */
final class EchoModel implements AutoCloseable {
    final AtomicInteger calls = new AtomicInteger();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    EchoModel() throws IOException {
        server.createContext("/", exchange -> {
            calls.incrementAndGet();
            JsonNode request = Json.mapper().readTree(exchange.getRequestBody());
            JsonNode messages = request.get("messages");
            JsonNode text = Json.tree("You said "
                    + messages.get(messages.size() - 1).get("content").asString());
            boolean streamed = request.path("stream").asBoolean(false);
            String reply =
                    "{\"choices\":[{\"index\":0,\"%s\":{\"role\":\"assistant\",\"content\":%s},\"finish_reason\":\"stop\"}]}"
                            .formatted(streamed ? "delta" : "message", text);
            byte[] body =
                    (streamed ? "data: " + reply + "\n\ndata: [DONE]\n\n" : reply).getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set("Content-Type", streamed ? "text/event-stream" : "application/json");
            exchange.sendResponseHeaders(200, body.length);
            try (exchange) {
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
    }

    Map<String, String> environment() {
        return Map.of("MODEL_URL", "http://127.0.0.1:" + server.getAddress().getPort() + "/v1");
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
