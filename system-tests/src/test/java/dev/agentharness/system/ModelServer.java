package dev.agentharness.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.OpenAiChatModel;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A Chat Completions server on loopback that needs the key {@code secret-key}. */
final class ModelServer implements AutoCloseable {
    private final HttpServer server;

    /** {@code model} turns a request's body into the assistant's message. */
    ModelServer(UnaryOperator<JsonNode> model) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/v1/chat/completions", exchange -> {
            JsonNode request = Json.mapper().readTree(exchange.getRequestBody().readAllBytes());
            boolean allowed =
                    "Bearer secret-key".equals(exchange.getRequestHeaders().getFirst("Authorization"));
            ObjectNode reply = Json.object();
            if (allowed) {
                reply.putArray("choices")
                        .addObject()
                        .put("finish_reason", "stop")
                        .set("message", model.apply(request));
            } else {
                reply.putObject("error").put("message", "Not allowed");
            }
            byte[] body = reply.toString().getBytes(UTF_8);
            exchange.sendResponseHeaders(allowed ? 200 : 401, body.length);
            try (OutputStream out = exchange.getResponseBody()) {
                out.write(body);
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/v1";
    }

    OpenAiChatModel.Builder model() {
        return OpenAiChatModel.builder()
                .baseUrl(url())
                .apiKey("secret-key")
                .model("test")
                .streaming(false);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
