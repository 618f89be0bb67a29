package dev.agentharness.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.sun.net.httpserver.HttpExchange;
import dev.agentharness.core.json.Json;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** How replies are written. */
final class Wire {
    static final String JSON = "application/json";
    static final String EVENTS = "text/event-stream";

    private static final JsonMapper MAPPER = Json.mapper()
            .rebuild()
            .changeDefaultPropertyInclusion(rule -> rule.withValueInclusion(JsonInclude.Include.NON_NULL))
            .build();

    private Wire() {}

    static byte[] encode(Object value) {
        return MAPPER.writeValueAsBytes(value);
    }

    /** JSON has no raw line break, so no text can start another event. */
    static byte[] frame(@Nullable Long id, Object data) {
        return ((id == null ? "" : "id: " + id + "\n") + "data: " + new String(encode(data), UTF_8) + "\n\n")
                .getBytes(UTF_8);
    }

    static void send(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        boolean head = exchange.getRequestMethod().equals("HEAD");
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, head ? -1 : body.length);
        if (!head) {
            exchange.getResponseBody().write(body);
        }
    }
}
