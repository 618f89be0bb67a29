package dev.agentharness.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** A server with sessions and pages, which ours has not, and which misbehaves on request. */
final class FakeServer implements AutoCloseable {
    static final String HANG_UP = "hang up";
    static final String SILENCE = "silence";
    static final String OK = "\"result\":{\"content\":[{\"type\":\"text\",\"text\":\"ok\"}]}";

    final List<String> calls = new CopyOnWriteArrayList<>();
    final List<String> sessions = new CopyOnWriteArrayList<>();

    volatile Function<Integer, String> onCall = number -> OK;
    volatile String cursorAfterLast = "null";

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    FakeServer() throws IOException {
        server.createContext("/", this::handle);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/tools/mcp";
    }

    private void handle(HttpExchange exchange) throws IOException {
        if (!exchange.getRequestMethod().equals("POST")) {
            end(exchange, 405);
            return;
        }
        JsonNode request = Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        String method = request.path("method").asString();
        if (method.equals("initialize")) {
            String session = UUID.randomUUID().toString();
            sessions.add(session);
            exchange.getResponseHeaders().set("Mcp-Session-Id", session);
        } else if (!sessions.contains(exchange.getRequestHeaders().getFirst("Mcp-Session-Id"))) {
            end(exchange, 404);
            return;
        }
        if (!request.has("id")) {
            end(exchange, 202);
            return;
        }
        String answer = answer(method, request.path("params"));
        if (answer.equals(HANG_UP)) {
            exchange.close();
        } else if (!answer.equals(SILENCE)) {
            byte[] body = ("{\"jsonrpc\":\"2.0\",\"id\":" + request.get("id") + "," + answer + "}").getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        }
    }

    private String answer(String method, JsonNode params) {
        return switch (method) {
            case "initialize" -> """
                "result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},
                "serverInfo":{"name":"fake","version":"1"}}""";
            case "tools/list" ->
                switch (params.path("cursor").asString("")) {
                    case "" -> page("read", "{\"readOnlyHint\":true}", "\"2\"");
                    case "2" -> page("put", "{\"idempotentHint\":true}", "\"3\"");
                    default -> page("send mail", "null", cursorAfterLast);
                };
            case "tools/call" -> {
                calls.add(params.path("name").asString());
                yield onCall.apply(calls.size());
            }
            default -> "\"result\":{}";
        };
    }

    private static String page(String tool, String hints, String next) {
        return """
            "result":{"tools":[{"name":"%s","inputSchema":{"type":"object"},"annotations":%s}],"nextCursor":%s}""".formatted(tool, hints, next);
    }

    private static void end(HttpExchange exchange, int status) throws IOException {
        exchange.sendResponseHeaders(status, -1);
        exchange.close();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
