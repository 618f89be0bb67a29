package dev.agentharness.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Reason;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The timeout is below the client's, so a wait for a dead child fails the test. */
@Timeout(50)
class StdioTest {
    @AutoClose
    private final HarnessRuntime runtime = HarnessRuntime.inMemory();

    private JsonNode value(McpConnection server, String skill, String arguments) {
        return Shop.call(runtime, server, skill, arguments).output().orThrow();
    }

    @Test
    void aChildSeesOnlyWhatItIsGivenAndEndsWithTheConnection() {
        // The build sets this variable for the tests.
        assertThat(System.getenv("MCP_TEST_SECRET")).isNotEmpty();
        long pid;
        try (var server =
                McpConnection.stdio(Shop.command(), Map.of("GIVEN", "yes")).connect()) {
            assertThat(value(server, "variable", "{\"input\":\"MCP_TEST_SECRET\"}")
                            .asString())
                    .isEqualTo("null");
            assertThat(value(server, "variable", "{\"input\":\"GIVEN\"}").asString())
                    .isEqualTo("yes");
            assertThat(value(server, "variable", "{\"input\":\"PATH\"}").asString())
                    .isEqualTo(System.getenv("PATH"));
            assertThat(value(server, "greet", "{\"input\":\"Zoë\\n世界\"}").asString())
                    .isEqualTo("Hello, Zoë\n世界");
            pid = value(server, "pid", "{}").asLong();
        }
        assertThat(ProcessHandle.of(pid)).isEmpty();
    }

    @Test
    void aChildThatDiesInAWriteLeavesItUnknownAndIsStartedAgain() {
        try (var server = McpConnection.stdio(Shop.command(), Map.of()).connect()) {
            long first = value(server, "pid", "{}").asLong();
            assertThat(Shop.call(runtime, server, "buy", "{\"item\":\"exit\"}")
                            .reason()
                            .kind())
                    .isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);
            assertThat(value(server, "pid", "{}").asLong()).isNotEqualTo(first);
        }
    }

    @Test
    void aMissingProgramIsNamed(@TempDir Path folder) {
        assertThatThrownBy(McpConnection.stdio(folder.resolve("absent").toString())::connect)
                .isInstanceOf(HarnessException.class)
                .hasMessageContaining("No such file");
    }

    @Test
    void badLinesAreAnsweredAndTheServerGoesOn() {
        String lines = """
                not json
                [1]
                {"jsonrpc":"2.0","method":"notifications/initialized"}
                {"jsonrpc":"2.0","id":1,"method":"no/such"}
                {"jsonrpc":"2.0","id":2,"method":"tools/call"}
                {"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"absent"}}
                {"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"buy","arguments":7}}
                {"jsonrpc":"2.0","id":5,"method":"tools/call","params":{}}
                {"jsonrpc":"2.0","id":6,"method":"tools/call","params":{"name":"who"}}
                """;
        var out = new ByteArrayOutputStream();
        new Shop().service().build().serveStdio(runtime, new ByteArrayInputStream(lines.getBytes(UTF_8)), out);
        assertThat(out.toString(UTF_8).lines().map(Json::parse))
                .map(answer -> answer.get("id") + " " + answer.at("/error/code").asInt(0))
                .containsExactlyInAnyOrder(
                        "null -32700",
                        "null -32600",
                        "1 -32601",
                        "2 -32602",
                        "3 -32602",
                        "4 -32602",
                        "5 -32602",
                        "6 0");
    }
}
