package dev.agentharness.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.json.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Calls a console over loopback, with the given header names and values. */
record Client(int port, List<String> headers) {
    record Reply(int status, String text, java.net.http.HttpHeaders headers) {
        JsonNode json() {
            return Json.parse(text);
        }

        JsonNode ok() {
            assertThat(status).as(text).isEqualTo(200);
            return json();
        }

        String refusal() {
            return status + " " + json().path("code").asString();
        }

        List<JsonNode> events() {
            assertThat(status).as(text).isEqualTo(200);
            return data(text.lines()).toList();
        }
    }

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static Client of(Console console) {
        return new Client(console.port(), List.of("Authorization", "Bearer " + console.token()));
    }

    static Stream<JsonNode> data(Stream<String> lines) {
        return lines.filter(line -> line.startsWith("data: ")).map(line -> Json.parse(line.substring(6)));
    }

    Client with(String name, String value) {
        return new Client(
                port, Stream.concat(headers.stream(), Stream.of(name, value)).toList());
    }

    Reply get(String path) {
        return send("GET", path, "");
    }

    /** Single quotes stand for double ones. */
    Reply post(String path, String json) {
        return with("Content-Type", "application/json").send("POST", path, json.replace('\'', '"'));
    }

    Reply send(String method, String path, String body) {
        HttpResponse<String> reply = HTTP.sendAsync(request(method, path, body), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Reply(reply.statusCode(), reply.body(), reply.headers());
    }

    Stream<String> listen(String path) {
        return HTTP.sendAsync(request("GET", path, ""), HttpResponse.BodyHandlers.ofLines())
                .join()
                .body();
    }

    private HttpRequest request(String method, String path, String body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        return (headers.isEmpty() ? request : request.headers(headers.toArray(String[]::new))).build();
    }
}
