package dev.agentharness.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;

/** Chat Completions on loopback. It says which model was asked, and refuses those named "gone", quoting the request. */
final class ModelServer implements AutoCloseable {
    final List<JsonNode> requests = new CopyOnWriteArrayList<>();
    final List<String> keys = new CopyOnWriteArrayList<>();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    ModelServer() throws IOException {
        server.createContext("/", exchange -> {
            JsonNode request = Json.mapper().readTree(exchange.getRequestBody());
            String model = request.path("model").asString();
            String key = String.valueOf(exchange.getRequestHeaders().getFirst("Authorization"));
            requests.add(request);
            keys.add(key);
            boolean gone = model.startsWith("gone");
            byte[] body = (gone
                            ? "{\"error\": {\"message\": \"no " + model + " at " + exchange.getRequestURI() + " for "
                                    + key + "\"}}"
                            : "{\"choices\": [{\"message\": {\"content\": \"from " + model
                                    + "\"}, \"finish_reason\": \"stop\"}], \"usage\": {\"prompt_tokens\": 1000, \"completion_tokens\": 100}}")
                    .getBytes(UTF_8);
            exchange.sendResponseHeaders(gone ? 404 : 200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/private-path/v1";
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
