package dev.agentharness.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunOptions;
import dev.agentharness.memory.LongTermMemory;
import dev.agentharness.memory.StructuredMemory;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GuardsTest {
    private final HarnessRuntime runtime = HarnessRuntime.inMemory();
    private final Shop shop = new Shop();

    @AfterEach
    void close() {
        runtime.close();
    }

    /** Each as its method and an address. */
    private static List<Map.Entry<String, String>> routes(Console console) {
        List<Map.Entry<String, String>> routes = new ArrayList<>();
        Client.of(console)
                .get("/api/openapi.json")
                .ok()
                .get("paths")
                .forEachEntry((path, item) -> item.propertyNames()
                        .forEach(method -> routes.add(
                                Map.entry(method.toUpperCase(Locale.ROOT), path.replaceAll("\\{\\w+}", "1")))));
        return routes;
    }

    @Test
    void everyRouteNeedsTheToken(@TempDir Path folder) {
        try (LongTermMemory memory =
                        LongTermMemory.lucene(folder.resolve("memory")).open();
                Console console = Console.builder(runtime)
                        .memory(memory)
                        .values(StructuredMemory.sqlite(folder.resolve("values.db")))
                        .start()) {
            Client stranger = new Client(console.port(), List.of());
            assertThat(routes(console)).hasSizeGreaterThan(25).allSatisfy(route -> {
                assertThat(stranger.send(route.getKey(), route.getValue(), "").refusal())
                        .isEqualTo("401 UNAUTHORIZED");
                assertThat(stranger.with("Authorization", "Bearer " + console.token() + "x")
                                .send(route.getKey(), route.getValue(), "")
                                .status())
                        .isEqualTo(401);
            });
            for (String path :
                    List.of("/api/runs?token=" + console.token(), "/nothing", "/nothing.js", "/../Console.class")) {
                assertThat(stranger.get(path).status()).isEqualTo(401);
            }
            Client.Reply page = stranger.get("/");
            assertThat(page.text()).contains("<title>").doesNotContain(console.token());
            assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
                    .contains("default-src 'none'")
                    .doesNotContain("unsafe");
            assertThat(console.url()).isEqualTo("http://127.0.0.1:" + console.port() + "/#token=" + console.token());
        }
    }

    @Test
    void otherHostsOriginsAndBodiesAreRefused() throws IOException {
        try (Console console = Console.builder(runtime)
                        .allowOrigin("http://chat.test")
                        .maxBodyBytes(100)
                        .start();
                Socket socket = new Socket(InetAddress.getLoopbackAddress(), console.port())) {
            socket.getOutputStream()
                    .write("GET / HTTP/1.1\r\nHost: other.test\r\nConnection: close\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains("403", "HOST_NOT_ALLOWED");

            Client api = Client.of(console);
            for (String origin : List.of("http://other.test", "null", "http://127.0.0.1:1")) {
                assertThat(api.with("Origin", origin).get("/api/runs").refusal())
                        .isEqualTo("403 ORIGIN_NOT_ALLOWED");
            }
            Client chat = new Client(console.port(), List.of("Origin", "http://chat.test"));
            assertThat(chat.send("OPTIONS", "/api/runs", "").headers().firstValue("Access-Control-Allow-Origin"))
                    .contains("http://chat.test");
            assertThat(chat.get("/api/runs").status()).isEqualTo(401);
            assertThat(api.post("/api/runs", " ".repeat(101)).refusal()).isEqualTo("413 TOO_LARGE");
            assertThat(api.send("POST", "/api/runs", "{}").refusal()).isEqualTo("415 NOT_JSON");
        }
    }

    @Test
    void aReadOnlyConsoleRefusesEveryChange() {
        try (Console console =
                Console.builder(runtime).flows(shop.graph).readOnly().start()) {
            assertThat(routes(console))
                    .filteredOn(route -> !route.getKey().equals("GET"))
                    .hasSizeGreaterThan(7)
                    .allSatisfy(route -> assertThat(Client.of(console)
                                    .send(route.getKey(), route.getValue(), "")
                                    .refusal())
                            .isEqualTo("403 READ_ONLY"));
            Client.of(console).get("/api/runs").ok();
        }
    }

    @Test
    void anAuthenticatedCallerIsLimitedToItsTenant() {
        try (Console console = Console.builder(runtime)
                .flows(shop.graph)
                .authenticator(headers -> headers.first("x-tenant").map(tenant -> Caller.of(tenant, "ann")))
                .start()) {
            Client acme = new Client(console.port(), List.of("X-Tenant", "acme"));
            Client other = new Client(console.port(), List.of("X-Tenant", "other"));
            acme.post("/api/runs", Shop.order("1")).ok();
            runtime.handle("acme", "1").result();
            runtime.run(
                    Flow.of("echo", String.class, String.class, (text, run) -> text),
                    "hi",
                    RunOptions.id("2").caller("acme", "ann"));
            String request = acme.get("/api/requests").ok().at("/items/0/id").asString();

            for (String list : List.of("/api/runs", "/api/requests", "/api/figures")) {
                assertThat(acme.get(list).ok().get("items")).isNotEmpty();
                assertThat(other.get(list).ok().get("items")).isEmpty();
                assertThat(other.get(list + "?tenant=acme").refusal()).isEqualTo("403 OTHER_TENANT");
            }
            assertThat(routes(console))
                    .filteredOn(route -> route.getValue().startsWith("/api/runs/1"))
                    .hasSizeGreaterThan(10)
                    .allSatisfy(route -> {
                        Client client = other.with("Content-Type", "application/json");
                        String body = route.getValue().endsWith("fork") ? "{\"sequence\":1}" : "";
                        assertThat(client.send(route.getKey(), route.getValue(), body)
                                        .refusal())
                                .isEqualTo("404 RUN_NOT_FOUND");
                        assertThat(client.send(route.getKey(), route.getValue() + "?tenant=acme", body)
                                        .refusal())
                                .isEqualTo("403 OTHER_TENANT");
                    });
            other.post("/api/runs", Shop.order("1")).ok();
            assertThat(other.post("/api/runs/1/requests/" + request + "/answer", "{'value':true}")
                            .refusal())
                    .isEqualTo("409 REQUEST_CLOSED");
            assertThat(Client.of(console).get("/api/runs").ok().findValuesAsString("tenant"))
                    .containsOnly("acme", "other");
            // The authenticator throws for a tenant of this length.
            assertThat(new Client(console.port(), List.of("X-Tenant", "x".repeat(300)))
                            .get("/api/runs")
                            .status())
                    .isEqualTo(401);
        }
    }

    @Test
    void itRunsWithoutTheMemoryModule(@TempDir Path folder) throws Exception {
        List<String> all = List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
        List<String> rest = all.stream()
                .filter(entry -> !entry.contains("harness-memory") && !entry.contains("lucene"))
                .toList();
        assertThat(rest).hasSizeLessThan(all.size());
        Path output = folder.resolve("output");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        String.join(File.pathSeparator, rest),
                        Bare.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        assertThat(child.waitFor()).as(Files.readString(output)).isZero();
    }

    static final class Bare {
        private Bare() {}

        public static void main(String[] args) {
            try (HarnessRuntime runtime = HarnessRuntime.inMemory();
                    Console console = Console.start(runtime)) {
                Client.of(console).get("/api/openapi.json").ok();
            }
        }
    }

    @Test
    void aForkLendsNobodyTheRolesOfItsRun() {
        Flow<String, String> echo = Flow.of("echo", String.class, String.class, (text, run) -> text);
        runtime.run(echo, "hi", RunOptions.id("1").caller(Caller.of("acme", "bea", "admin")));
        try (Console console = Console.builder(runtime)
                .authenticator(headers -> headers.first("x-role").map(role -> Caller.of("acme", "ann", role)))
                .start()) {
            String fork = "{'sequence':1,'replacement':'other'}";
            assertThat(new Client(console.port(), List.of("X-Role", "clerk"))
                            .post("/api/runs/1/fork", fork)
                            .refusal())
                    .isEqualTo("403 MISSING_ROLE");
            assertThat(runtime.list(RunFilter.all()).items()).hasSize(1);
            new Client(console.port(), List.of("X-Role", "admin"))
                    .post("/api/runs/1/fork", fork)
                    .ok();
            Client.of(console).post("/api/runs/1/fork?tenant=acme", fork).ok();
        }
    }
}
