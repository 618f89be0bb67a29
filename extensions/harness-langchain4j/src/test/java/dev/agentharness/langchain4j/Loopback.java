package dev.agentharness.langchain4j;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;

/** A provider on loopback that gives its replies in order, and repeats the last. Single quotes stand for double ones. */
final class Loopback implements AutoCloseable {
    final List<JsonNode> requests = new CopyOnWriteArrayList<>();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    Loopback(HttpHandler... replies) throws IOException {
        server.createContext("/", exchange -> {
            try (exchange) {
                requests.add(Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
                replies[Math.min(requests.size(), replies.length) - 1].handle(exchange);
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/v1";
    }

    static HttpHandler reply(int status, String body) {
        return exchange -> {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.replace('\'', '"').getBytes(UTF_8));
        };
    }

    static HttpHandler completion(String message, String finish) {
        return reply(
                200,
                "{'choices':[{'message':" + message + ",'finish_reason':'" + finish
                        + "'}],'usage':{'prompt_tokens':10,'completion_tokens':5,'total_tokens':15,"
                        + "'prompt_tokens_details':{'cached_tokens':4},'completion_tokens_details':{'reasoning_tokens':2}}}");
    }

    static String delta(String delta) {
        return "data: {'choices':[{'index':0,'delta':" + delta + "}]}\n\n";
    }

    static String end(String finish) {
        return "data: {'choices':[{'index':0,'delta':{},'finish_reason':'" + finish
                + "'}],'usage':{'prompt_tokens':10,'completion_tokens':5,'total_tokens':15}}\n\ndata: [DONE]\n\n";
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
