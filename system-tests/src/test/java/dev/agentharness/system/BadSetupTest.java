package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.OpenAiChatModel;
import dev.agentharness.loop.Agent;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadSetupTest {
    private static final Flow<String, String> ECHO = Flow.of("echo", String.class, String.class, (text, run) -> text);

    @TempDir
    Path folder;

    private static Agent<String> agent(OpenAiChatModel.Builder model) {
        return Agent.builder("a").model(model.build()).build();
    }

    @Test
    void aWrongUrlOrKeyIsNamedAndTheRunResumesOnceItIsMended() throws IOException {
        int closedPort;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closedPort = socket.getLocalPort();
        }
        try (ModelServer server = new ModelServer(request -> Json.object().put("content", "Hello"));
                HarnessRuntime runtime = HarnessRuntime.open(folder.resolve("runs.db"))) {
            Map<OpenAiChatModel.Builder, List<String>> mistakes = Map.of(
                    server.model().baseUrl(server.url() + "/oops"),
                            List.of("404", "/v1/oops/chat/completions", "base URL"),
                    server.model().baseUrl("http://127.0.0.1:" + closedPort),
                            List.of("cannot reach", ":" + closedPort, "base URL"),
                    server.model().apiKey(null), List.of("401", "No API key is set"),
                    server.model().apiKey("wrong-key"), List.of("401", "Check the API key"));

            mistakes.forEach((model, words) -> {
                RunResult<String> failed = runtime.run(agent(model), "Hi");
                assertThatThrownBy(failed::output).hasMessageContainingAll(words.toArray(String[]::new));
                assertThat(runtime.start(agent(server.model()), "Hi", RunOptions.id(failed.id()))
                                .resume()
                                .result()
                                .output())
                        .isEqualTo("Hello");
            });
        }
    }

    @Test
    void whatCanBeSeenAtBuildTimeIsRefusedThen() {
        assertThatThrownBy(() -> OpenAiChatModel.builder()
                        .baseUrl("localhost:8080")
                        .model("m")
                        .build())
                .hasMessageContainingAll("base URL", "localhost:8080");
        assertThatThrownBy(
                        () -> OpenAiChatModel.builder().apiKey(" ").model("m").build())
                .hasMessageContaining("No API key");
        assertThatThrownBy(() -> OpenAiChatModel.builder().apiKey("k").build()).hasMessageContaining("No model");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5, 5000})
    void aFileThatIsNoDatabaseIsLeftAlone(int size) throws IOException {
        Path file = Files.writeString(folder.resolve("notes.txt"), "x".repeat(size));

        assertThatThrownBy(() -> HarnessRuntime.open(file))
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll("notes.txt", "not a SQLite database");
        assertThat(file).hasContent("x".repeat(size));
        assertThat(folder.toFile().list()).containsExactly("notes.txt");
    }

    @Test
    void aDirectoryAndAMissingDirectoryAreNamed() {
        assertThatThrownBy(() -> HarnessRuntime.open(folder)).hasMessageContaining("is a directory");
        assertThatThrownBy(() -> HarnessRuntime.open(folder.resolve("absent/runs.db")))
                .hasMessageContaining("absent does not exist");
    }

    @Test
    void anyFileNameWorks() {
        Path file = folder.resolve("my runs?mode=ro#50%.db");
        try (HarnessRuntime runtime = HarnessRuntime.open(file)) {
            assertThat(runtime.run(ECHO, "x").output()).isEqualTo("x");
        }
        assertThat(file).isNotEmptyFile();
    }

    public static void main(String[] args) {
        System.out.println("thrown "
                + catchThrowable(() -> HarnessRuntime.open(Path.of(args[0])).close()));
    }

    @Test
    void aReadOnlyFileIsRefusedAndItsRunsAreUnharmed() throws Exception {
        Path file = folder.resolve("runs.db");
        try (HarnessRuntime runtime = HarnessRuntime.open(file)) {
            runtime.run(ECHO, "kept", RunOptions.id("r"));
        }
        assertThat(file.toFile().setReadOnly()).isTrue();
        // Root may write any file, so its child gives that power up.
        List<String> ordinary = Files.isWritable(file)
                ? List.of("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override")
                : List.of();

        try (Child child = Child.start(ordinary, List.of(), BadSetupTest.class, file)) {
            assertThat(child.await("thrown")).contains("StoreException", "runs.db", "read-only");
        }

        assertThat(file.toFile().setWritable(true)).isTrue();
        try (HarnessRuntime runtime = HarnessRuntime.open(file)) {
            assertThat(runtime.handle("r").as(String.class).result().output()).isEqualTo("kept");
        }
    }
}
