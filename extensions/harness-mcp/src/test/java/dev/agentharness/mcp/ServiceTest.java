package dev.agentharness.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Reason;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.skills.Approval;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.SkillSpec;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ServiceTest {
    private final Shop shop = new Shop();
    private final McpService service =
            shop.service().caller(Caller.of("", "ada")).build();

    @AutoClose
    private final HarnessRuntime serving = HarnessRuntime.inMemory();

    @AutoClose
    private final HarnessRuntime calling = HarnessRuntime.inMemory();

    @AutoClose
    private McpHttpServer http = service.http(serving, Shop.TOKEN)
            .allowHost("Shop.test")
            .maxBodyBytes(1_000)
            .start();

    private McpConnection.Builder client() {
        return McpConnection.http(http.url(), Map.of("Authorization", "Bearer " + Shop.TOKEN));
    }

    private static String request(String tool, String arguments) {
        return "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"" + tool
                + "\",\"arguments\":" + arguments + "}}";
    }

    /** The result as any client sees it. */
    private static JsonNode raw(McpService service, HarnessRuntime runtime, String tool, String arguments) {
        var out = new ByteArrayOutputStream();
        service.serveStdio(
                runtime, new ByteArrayInputStream(request(tool, arguments).getBytes(UTF_8)), out);
        return Json.parse(out.toString(UTF_8)).get("result");
    }

    private String error(McpService from, String tool, String arguments) {
        JsonNode result = raw(from, serving, tool, arguments);
        assertThat(result.get("isError").asBoolean()).isTrue();
        return result.at("/content/0/text").asString();
    }

    private String onlyRun() {
        assertThat(serving.list(RunFilter.all())).hasSize(1);
        return serving.list(RunFilter.all()).items().get(0).id();
    }

    @Test
    void skillsAndFlowsAreCalledAsRunsOfTheCaller() {
        String order = "{\"item\":\"thé\",\"price\":12345678901234567.89}";
        try (var server = client().connect()) {
            assertThat(Shop.call(calling, server, "quote", order).output().orThrow())
                    .isEqualTo(Json.parse(order));
            assertThat(Shop.call(calling, server, "who", "{}")
                            .output()
                            .orThrow()
                            .asString())
                    .isEqualTo("ada");
            assertThat(Shop.call(calling, server, "greet", "{\"input\":\"Bo\"}")
                            .output()
                            .orThrow()
                            .asString())
                    .isEqualTo("Hello, Bo");
        }
        assertThat(serving.list(RunFilter.all()))
                .map(run -> run.flow())
                .containsExactlyInAnyOrder("mcp:shop", "mcp:shop", "greet");
    }

    @Test
    void onlyReadsAreHintedAsSafeToRepeat() {
        try (var server = client().trustHints().connect()) {
            assertThat(server.skills())
                    .filteredOn(skill -> skill.spec().effect() != Effect.AT_MOST_ONCE)
                    .map(skill -> skill.spec().name())
                    .containsExactlyInAnyOrder("quote", "variable", "pid");
        }
    }

    @Test
    void aWriteToAStoppedServerIsRefusedAndTheNextOneReconnects() {
        try (var server = client().connect()) {
            int port = http.port();
            http.close();
            assertThat(Shop.call(calling, server, "buy", "{\"item\":\"tea\"}")
                            .output()
                            .errorCode())
                    .isEqualTo("MCP_UNREACHABLE");
            http = service.http(serving, Shop.TOKEN).port(port).start();
            assertThat(Shop.call(calling, server, "buy", "{\"item\":\"tea\"}")
                            .output()
                            .success())
                    .isTrue();
        }
        assertThat(shop.writes).hasValue(1);
    }

    @Test
    void refusalsAndWrongArgumentsArePlainErrors() {
        assertThat(error(service, "buy", "{\"item\":\"unicorn\"}")).isEqualTo("REFUSED: Sold out");
        assertThat(error(service, "buy", "{\"item\":\" \"}")).contains("INVALID_ARGUMENTS", "item");
        assertThat(error(service, "greet", "{\"name\":\"Bo\"}")).contains("INVALID_ARGUMENTS", "input");
        assertThat(shop.writes).hasValue(0);
    }

    @ParameterizedTest
    @CsvSource({"buy, item, WAITING", "approve, input, WAITING", "broken, input, FAILED"})
    void anUnfinishedRunIsAnErrorThatNamesIt(String tool, String field, String status) {
        assertThat(error(service, tool, "{\"" + field + "\":\"glass\"}")).contains(onlyRun(), status, "Do not repeat");
    }

    @Test
    void aSlowRunIsNamedAndGoesOn() {
        var nap = Flow.of("nap", String.class, String.class, (in, run) -> {
            run.sleep("nap", Duration.ofSeconds(2));
            return "rested";
        });
        var hasty = McpService.builder("hasty")
                .flow(nap, "Naps")
                .timeout(Duration.ofMillis(50))
                .build();
        assertThat(error(hasty, "nap", "{\"input\":\"x\"}")).contains(onlyRun(), "Do not repeat");
        assertThat(serving.handle(onlyRun()).result().output().asString()).isEqualTo("rested");
    }

    @Test
    void anUnfinishedRunIsNeverTakenForNotDone() {
        try (var server = client().errorsMeanNotDone("buy").connect()) {
            assertThat(Shop.call(calling, server, "buy", "{\"item\":\"glass\"}")
                            .reason()
                            .kind())
                    .isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);
        }
    }

    @Test
    void aWaitingCallIsCarriedOnAfterARestart(@TempDir Path folder) {
        Path file = folder.resolve("runs.db");
        try (var before = HarnessRuntime.open(file)) {
            raw(service, before, "buy", "{\"item\":\"glass\"}");
        }
        try (var after = HarnessRuntime.builder()
                .store(RunStore.sqlite(file))
                .flows(service.flows())
                .build()) {
            var open = after.pending(RunFilter.all()).items().get(0);
            after.resolve(open.id(), Resolution.done("bought glass"), "operator");
            assertThat(after.handle(open.run().id()).result().status()).isEqualTo(RunStatus.COMPLETED);
        }
        assertThat(shop.writes).hasValue(1);
    }

    @ParameterizedTest
    @CsvSource({
        "Host, localhost, 200",
        "Host, shop.test:8443, 200",
        "Host, other.test, 403",
        "Host, localhost.other.test, 403",
        "Origin, http://other.test, 403",
        "Authorization, , 401",
        "Authorization, Bearer not-the-right-token, 401",
        "Content-Type, text/plain, 415",
        "MCP-Protocol-Version, 1999-01-01, 400"
    })
    void headersAreCheckedBeforeAnythingRuns(String name, String value, int status) throws IOException {
        assertThat(post(name, value, "tea")).isEqualTo(status);
        assertThat(shop.writes).hasValue(status == 200 ? 1 : 0);
    }

    @Test
    void aLargeBodyIsRefused() throws IOException {
        assertThat(post("Host", "localhost", "x".repeat(1_000))).isEqualTo(413);
        assertThat(shop.writes).hasValue(0);
    }

    @Test
    void mistakesInSettingUpAreRefused() {
        assertThatThrownBy(() -> service.http(serving, "short")).hasMessageContaining("16");
        assertThatThrownBy(shop.service().flow(Flow.of("buy", String.class, String.class, (in, run) -> in), "")::build)
                .hasMessageContaining("Two tools");
        assertThatThrownBy(McpConnection.http(http.url(), Map.of("Authorization", "Bearer mistyped"))::connect)
                .hasMessageContaining("Authorization")
                .hasMessageNotContaining("mistyped");
        assertThat(http.url()).startsWith("http://127.0.0.1:");
    }

    /** By socket, because the JDK's client does not let a test set Host. */
    private int post(String name, String value, String item) throws IOException {
        String body = request("buy", "{\"item\":\"" + item + "\"}");
        Map<String, String> headers = new LinkedHashMap<>(Map.of(
                "Host",
                "127.0.0.1",
                "Authorization",
                "Bearer " + Shop.TOKEN,
                "Content-Type",
                "application/json",
                "Content-Length",
                "" + body.length()));
        headers.compute(name, (key, old) -> value);
        StringBuilder text = new StringBuilder("POST /mcp HTTP/1.1\r\n");
        headers.forEach((key, each) -> text.append(key + ": " + each + "\r\n"));
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), http.port())) {
            socket.getOutputStream().write((text + "\r\n" + body).getBytes(UTF_8));
            String status = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
            return Integer.parseInt(status.substring(9, 12));
        }
    }

    @Test
    void aSkillThatTheCallersRolesDoNotAllowIsNeitherListedNorCalled() {
        var registry = SkillRegistry.of(List.of(refund().withSpec(spec -> spec.withRoles("finance"))));
        var guest = McpService.builder("till").skills(registry).build();
        try (var served = guest.http(serving, Shop.TOKEN).start();
                var server = McpConnection.http(served.url(), Map.of("Authorization", "Bearer " + Shop.TOKEN))
                        .connect()) {
            assertThat(server.skills()).isEmpty();
        }
        var out = new ByteArrayOutputStream();
        guest.serveStdio(
                serving,
                new ByteArrayInputStream(request("refund", "{\"item\":\"tea\"}").getBytes(UTF_8)),
                out);
        assertThat(Json.parse(out.toString(UTF_8)).has("error")).isTrue();
        assertThat(shop.writes).hasValue(0);

        var clerk = McpService.builder("till")
                .skills(registry)
                .caller(Caller.of("", "bo", "finance"))
                .build();
        assertThat(raw(clerk, serving, "refund", "{\"item\":\"tea\"}").toString())
                .contains("refunded tea");
        assertThat(shop.writes).hasValue(1);
    }

    @Test
    void aServedSkillWaitsForItsApproval() {
        var till = McpService.builder("till")
                .skills(SkillRegistry.of(List.of(refund().withSpec(SkillSpec::withApproval))))
                .build();
        assertThat(error(till, "refund", "{\"item\":\"tea\"}")).contains(onlyRun(), "WAITING");
        assertThat(shop.writes).hasValue(0);
        serving.answer(serving.pending(RunFilter.all()).items().get(0).id(), Approval.approve(), "operator");
        assertThat(serving.handle(onlyRun()).result().status()).isEqualTo(RunStatus.COMPLETED);
        assertThat(shop.writes).hasValue(1);
    }

    private Skill<Shop.Order, String> refund() {
        return Skill.of(
                SkillSpec.of("refund", "Refunds", Effect.AT_MOST_ONCE),
                Shop.Order.class,
                String.class,
                (in, context) -> {
                    shop.writes.incrementAndGet();
                    return "refunded " + in.item();
                });
    }
}
