package dev.agentharness.mcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunResult;
import dev.agentharness.skills.SkillResult;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ClientTest {
    private static final String TOOL_ERROR =
            "\"result\":{\"isError\":true,\"content\":[{\"type\":\"text\",\"text\":\"disk full\"}]}";
    private static final String RPC_ERROR = "\"error\":{\"code\":-32602,\"message\":\"disk full\"}";

    @AutoClose
    private final FakeServer fake = new FakeServer();

    @AutoClose
    private final HarnessRuntime runtime = HarnessRuntime.inMemory();

    private McpConnection server;

    ClientTest() throws IOException {}

    @AfterEach
    void disconnect() {
        if (server != null) {
            server.close();
        }
    }

    private McpConnection.Builder http() {
        return McpConnection.http(fake.url());
    }

    private RunResult<SkillResult<JsonNode>> call(String skill) {
        return Shop.call(runtime, server, skill, "{}");
    }

    private List<String> specs() {
        return server.skills().stream()
                .map(skill -> skill.spec().name() + " " + skill.spec().effect())
                .toList();
    }

    @Test
    void everyPageIsListedAndHintsAreIgnored() {
        server = http().prefix("x_").connect();
        assertThat(specs()).containsExactly("x_read AT_MOST_ONCE", "x_put AT_MOST_ONCE", "x_send_mail AT_MOST_ONCE");
        assertThat(call("x_send_mail").output().orThrow().asString()).isEqualTo("ok");
        assertThat(fake.calls).containsExactly("send mail");
    }

    @Test
    void trustedHintsGiveEffects() {
        server = http().trustHints().connect();
        assertThat(specs()).containsExactly("read READ_ONLY", "put IDEMPOTENT", "send_mail AT_MOST_ONCE");
    }

    @Test
    void theUsersWordBeatsAHint() {
        server = http().trustHints().effect("read", Effect.AT_MOST_ONCE).connect();
        assertThat(specs()).contains("read AT_MOST_ONCE");
    }

    @Test
    void aMisspeltToolIsRefused() {
        assertThatThrownBy(http().effect("raed", Effect.READ_ONLY)::connect).hasMessageContaining("no tool [raed]");
    }

    @Test
    void anEndlessListIsRefused() {
        fake.cursorAfterLast = "\"3\"";
        assertThatThrownBy(http()::connect).hasMessageContaining("does not end");
    }

    @Test
    void aForgottenSessionIsReplacedBeforeTheWriteIsSent() {
        server = http().connect();
        fake.sessions.clear();
        assertThat(call("put").output().success()).isTrue();
        assertThat(fake.calls).hasSize(1);
    }

    @RepeatedTest(10)
    void parallelCallsSurviveAForgottenSession() {
        server = http().timeout(Duration.ofSeconds(5)).connect();
        fake.sessions.clear();
        var calls = IntStream.range(0, 8)
                .mapToObj(i -> CompletableFuture.supplyAsync(() -> call("put"), task -> new Thread(task).start()))
                .toList();
        assertThat(calls.stream().map(CompletableFuture::join).toList())
                .allSatisfy(run -> assertThat(run.output().success()).isTrue());
        assertThat(fake.calls).hasSize(8);
    }

    @ParameterizedTest
    @ValueSource(strings = {FakeServer.HANG_UP, FakeServer.SILENCE, TOOL_ERROR, RPC_ERROR})
    void aWriteWithoutAGoodAnswerIsUnknownAndSentOnce(String answer) {
        server = http().timeout(Duration.ofSeconds(2)).connect();
        fake.onCall = number -> answer;
        assertThat(call("put").reason().kind()).isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);
        assertThat(fake.calls).hasSize(1);
    }

    @Test
    void callsThatFillTheCommonPoolAreAnswered() {
        assertThat(ForkJoinPool.getCommonPoolParallelism())
                .as("with one thread, JDK 17 does not use the pool")
                .isGreaterThan(1);
        server = http().timeout(Duration.ofSeconds(5)).connect();
        fake.sessions.clear();
        var calls = IntStream.range(0, 4 * ForkJoinPool.getCommonPoolParallelism())
                .mapToObj(i -> CompletableFuture.supplyAsync(() -> call("put")))
                .toList();
        assertThat(calls)
                .allSatisfy(call -> assertThat(call.join().output().success()).isTrue());
    }

    @Test
    void aCallFromAPoolThatCannotSpareAThreadIsRefusedAndNotSent() {
        server = http().connect();
        ForkJoinPool full = new ForkJoinPool(
                1, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, false, 1, 1, 1, null, 1, TimeUnit.SECONDS);
        try {
            assertThat(CompletableFuture.supplyAsync(() -> call("put"), full)
                            .join()
                            .output()
                            .errorCode())
                    .isEqualTo("MCP_UNREACHABLE");
        } finally {
            full.shutdown();
        }
        assertThat(fake.calls).isEmpty();
    }

    @Test
    void theOperatorSeesWhatTheToolSaid() {
        server = http().connect();
        fake.onCall = number -> TOOL_ERROR;
        call("put");
        assertThat(runtime.pending(RunFilter.all()))
                .singleElement()
                .satisfies(request -> assertThat(request.message()).contains("disk full"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"read", "put"})
    void aReadOrAnIdempotentWriteIsRetriedWhenItsAnswerIsLost(String tool) {
        server = http().trustHints().connect();
        fake.onCall = number -> number == 1 ? FakeServer.HANG_UP : FakeServer.OK;
        assertThat(call(tool).output().success()).isTrue();
        assertThat(fake.calls).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"read", "send_mail"})
    void anErrorReachesTheModelIfNothingWasWritten(String tool) {
        server = http().trustHints().errorsMeanNotDone("send mail").connect();
        fake.onCall = number -> TOOL_ERROR;
        assertThat(call(tool).output().errorMessage()).isEqualTo("disk full");
        assertThat(fake.calls).hasSize(1);
    }

    @Test
    void aClosedConnectionRefuses() {
        server = http().connect();
        server.close();
        assertThat(call("put").output().errorCode()).isEqualTo("MCP_UNREACHABLE");
        assertThat(fake.calls).isEmpty();
    }
}
