package dev.agentharness.examples.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.agentharness.core.json.Json;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** The packaged jar, twice, on one PostgreSQL. Only the model is scripted. */
class ShopIT {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Pattern PORT = Pattern.compile("Tomcat started on port (\\d+)");

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final List<Process> processes = new ArrayList<>();
    private final List<String> prompts = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> listening = new CompletableFuture<>();
    private HttpServer model;
    private EmbeddedPostgres postgres;

    @TempDir
    Path folder;

    @BeforeEach
    void startServers() throws IOException {
        postgres = EmbeddedPostgres.builder()
                .setServerConfig("listen_addresses", "127.0.0.1")
                .setPGStartupWait(PATIENCE)
                .start();
        model = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        model.createContext("/", this::reply);
        model.start();
    }

    @AfterEach
    void stopServers() throws IOException {
        processes.forEach(Process::destroyForcibly);
        listening.complete(null);
        model.stop(0);
        postgres.close();
    }

    @Test
    void aSecondInstanceFinishesTheRunOfOneThatGotSigtermInAWrite() throws Exception {
        JdbcClient jdbc = JdbcClient.create(postgres.getPostgresDatabase());
        URI first = launch("first");
        assertThat(send(first, "GET", "/actuator/health", "customer", "").body())
                .contains("\"harness\":{\"status\":\"UP\"}");

        Stream<String> turn = chat(first);
        listening.complete(null);
        assertThat(text(turn))
                .containsSubsequence("event:text", "One\\n", "event:text", "moment, 好", "event:end", "WAITING");
        assertThat(send(first, "GET", "/approvals", "customer", "").statusCode())
                .isEqualTo(403);
        JsonNode waiting = Json.parse(
                        send(first, "GET", "/approvals", "manager", "").body())
                .get(0);
        assertThat(waiting.at("/call/arguments/cents").asInt()).isEqualTo(1200);
        String approval = "/approvals/" + URLEncoder.encode(waiting.get("id").asString(), UTF_8);
        assertThat(send(first, "PUT", approval, "manager", "{\"decision\":\"MAYBE\"}")
                        .statusCode())
                .isEqualTo(400);

        // The lock holds the refund in mid-write until the stop is under way.
        try (Connection lock = postgres.getPostgresDatabase().getConnection();
                Statement statement = lock.createStatement()) {
            lock.setAutoCommit(false);
            statement.execute("LOCK TABLE refunds");
            assertThat(send(first, "PUT", approval, "manager", "{\"decision\":\"APPROVE\"}")
                            .statusCode())
                    .isEqualTo(200);
            await().atMost(PATIENCE)
                    .until(() -> jdbc.sql(
                                            "SELECT count(*) FROM pg_locks WHERE relation = 'refunds'::regclass AND NOT granted")
                                    .query(Integer.class)
                                    .single()
                            == 1);
            Stream<String> open = chat(first);
            processes.get(0).destroy();
            await().atMost(PATIENCE)
                    .pollDelay(Duration.ZERO)
                    .during(Duration.ofMillis(500))
                    .until(() ->
                            Files.readString(folder.resolve("first.log")).contains("Letting started writes finish"));
            assertThat(processes.get(0).isAlive()).isTrue();
            lock.commit();
            assertThat(text(open)).containsSubsequence("event:end", "RUNNING");
        }
        assertThat(processes.get(0).waitFor()).isEqualTo(128 + 15);
        assertThat(prompts).hasSize(1);

        URI second = launch("second");
        await().atMost(PATIENCE)
                .until(() -> jdbc.sql("SELECT status FROM harness_runs")
                        .query(String.class)
                        .single()
                        .equals("COMPLETED"));
        assertThat(text(chat(second))).contains("COMPLETED", "It is refunded.");
        assertThat(prompts).hasSize(2).last().asString().contains("Refunded");
        assertThat(jdbc.sql("SELECT customer FROM refunds").query(String.class).list())
                .containsExactly("customer");
    }

    private URI launch(String name) throws IOException {
        Path log = folder.resolve(name + ".log");
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-jar",
                Path.of("target/shop-app.jar").toAbsolutePath().toString(),
                "--server.port=0");
        builder.environment()
                .putAll(Map.of(
                        "DATABASE_URL",
                        "jdbc:postgresql://127.0.0.1:" + postgres.getPort() + "/postgres?user=postgres",
                        "MODEL_URL",
                        "http://127.0.0.1:" + model.getAddress().getPort(),
                        "MODEL_NAME",
                        "scripted",
                        "MODEL_KEY",
                        "unused",
                        "CUSTOMER_PASSWORD",
                        "customer",
                        "MANAGER_PASSWORD",
                        "manager"));
        Process process = builder.directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        processes.add(process);
        await().atMost(PATIENCE)
                .until(() -> !process.isAlive() || Files.readString(log).contains("Started ShopApplication"));
        Matcher port = PORT.matcher(Files.readString(log));
        assertThat(process.isAlive() && port.find()).as(Files.readString(log)).isTrue();
        return URI.create("http://127.0.0.1:" + port.group(1));
    }

    /** Returns once the stream has begun. */
    private Stream<String> chat(URI shop) throws Exception {
        return client.send(
                        request(shop, "PUT", "/chats/c1/messages/m1", "customer", "Refund order A-1"),
                        HttpResponse.BodyHandlers.ofLines())
                .body();
    }

    private static String text(Stream<String> lines) {
        return lines.collect(Collectors.joining("\n"));
    }

    private HttpResponse<String> send(URI shop, String method, String path, String user, String body) throws Exception {
        return client.send(request(shop, method, path, user, body), HttpResponse.BodyHandlers.ofString());
    }

    private static HttpRequest request(URI shop, String method, String path, String user, String body) {
        return HttpRequest.newBuilder(shop.resolve(path))
                .header(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString((user + ":" + user).getBytes(UTF_8)))
                .header("Content-Type", body.startsWith("{") ? "application/json" : "text/plain")
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
    }

    private void reply(HttpExchange exchange) throws IOException {
        String prompt = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
        prompts.add(prompt);
        listening.join();
        String events = prompt.contains("tool_call_id") ? """
            data: {"choices":[{"delta":{"content":"It is refunded."},"finish_reason":"stop"}]}

            """ : """
            data: {"choices":[{"delta":{"content":"One\\n"}}]}

            data: {"choices":[{"delta":{"content":"moment, 好"}}]}

            data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c","function":{"name":"refund","arguments":"{\\"order\\":\\"A-1\\",\\"cents\\":1200}"}}]},"finish_reason":"tool_calls"}]}

            """;
        exchange.getResponseHeaders().add("Content-Type", "text/event-stream");
        exchange.sendResponseHeaders(200, 0);
        try (OutputStream body = exchange.getResponseBody()) {
            body.write((events + "data: [DONE]\n\n").getBytes(UTF_8));
        }
    }
}
