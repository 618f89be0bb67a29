package dev.agentharness.examples.helpdesk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** Calls the {@link TicketService}. */
final class TicketClient {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final URI base;

    TicketClient(URI base) {
        this.base = base;
    }

    <T> T get(String collection, String id, Class<T> type) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(base.resolve(collection + "?" + URLEncoder.encode(id, UTF_8))), type);
    }

    <T> T post(String collection, Object body, String idempotencyKey, Class<T> type)
            throws IOException, InterruptedException {
        return send(
                HttpRequest.newBuilder(base.resolve(collection))
                        .header("Idempotency-Key", idempotencyKey)
                        .POST(HttpRequest.BodyPublishers.ofString(
                                Json.tree(body).toString())),
                type);
    }

    private <T> T send(HttpRequest.Builder request, Class<T> type) throws IOException, InterruptedException {
        HttpResponse<String> response =
                http.send(request.timeout(Duration.ofSeconds(20)).build(), HttpResponse.BodyHandlers.ofString());
        String problem = "The ticket service answered " + response.statusCode() + ": " + response.body();
        return switch (response.statusCode() / 100) {
            case 2 -> JsonType.of(type).parse(response.body());
            case 4 -> throw new RefusedException(problem);
            // It may have done the work all the same.
            default -> throw new IOException(problem);
        };
    }
}
