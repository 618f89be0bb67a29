package dev.agentharness.mcp;

import static dev.agentharness.testkit.ScriptedModel.call;
import static dev.agentharness.testkit.ScriptedModel.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.Message;
import dev.agentharness.loop.Agent;
import dev.agentharness.testkit.ScriptedModel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Our client against the reference servers, and the inspector against our server. */
@Timeout(180)
class ReferenceProgramsIT {
    @TempDir
    Path folder;

    @AutoClose
    private final HarnessRuntime runtime = HarnessRuntime.inMemory();

    private static String program(String name) {
        String tools = System.getProperty("mcp.tools");
        assertThat(tools).as("Run .ci/install-mcp DIR and pass -Dmcp.tools=DIR").isNotNull();
        Path program = Path.of(tools, "node_modules", ".bin", name);
        assertThat(program).exists();
        return program.toString();
    }

    /** What the model was told for each of its calls. */
    private List<String> agentMakes(McpConnection server, ScriptedModel.Turn... calls) {
        List<ScriptedModel.Turn> turns = new ArrayList<>(List.of(calls));
        turns.add(text("done"));
        try (var model = ScriptedModel.of(turns.toArray(ScriptedModel.Turn[]::new))) {
            var agent =
                    Agent.builder("user").model(model).skills(server.skills()).build();
            assertThat(runtime.run(agent, "Go").output()).isEqualTo("done");
            return model.requests().get(calls.length).messages().stream()
                    .filter(message -> message.role() == Message.Role.TOOL)
                    .map(Message::text)
                    .toList();
        }
    }

    @Test
    void anAgentUsesTheFilesystemServer() throws IOException {
        Path note = folder.toRealPath().resolve("note.txt");
        try (var files = McpConnection.stdio("node", program("mcp-server-filesystem"), folder.toString())
                .prefix("fs_")
                .trustHints()
                .connect()) {
            List<String> told = agentMakes(
                    files,
                    call("fs_read_text_file", Map.of("path", note.toString())),
                    call("fs_write_file", Map.of("path", note.toString())),
                    call("fs_write_file", Map.of("path", note.toString(), "content", "grüß dich")),
                    call("fs_read_text_file", Map.of("path", note.toString())));
            assertThat(told.get(0)).contains("ENOENT");
            assertThat(told.get(1)).contains("Invalid arguments", "content");
            assertThat(told.get(3)).contains("grüß dich");
        }
        assertThat(Files.readString(note)).isEqualTo("grüß dich");
    }

    @Test
    void anAgentUsesTheEverythingServerOverStdio() {
        try (var server = McpConnection.stdio("node", program("mcp-server-everything"), "stdio")
                .connect()) {
            useEverything(server);
        }
    }

    @Test
    void anAgentUsesTheEverythingServerOverHttpAcrossItsRestart() throws Exception {
        int port;
        try (var free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Process process = everything(port);
        try (var server =
                McpConnection.http("http://127.0.0.1:" + port + "/mcp").connect()) {
            useEverything(server);
            process.destroyForcibly().waitFor();
            process = everything(port);
            useEverything(server);
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    private void useEverything(McpConnection server) {
        List<String> told = agentMakes(
                server,
                call("get-sum", "{\"a\":\"2\",\"b\":3.5}"),
                call("get-structured-content", Map.of("location", "Chicago")),
                call("get-tiny-image", "{}"),
                call("get-resource-links", Map.of("count", 1)));
        assertThat(told.get(0)).contains("5.5");
        assertThat(told.get(1)).contains("temperature");
        assertThat(told.get(2)).contains("(image), which was left out");
        assertThat(told.get(3)).contains("demo://");
    }

    private Process everything(int port) throws Exception {
        // The server has no setting for its address, and would listen on every interface.
        Path loopback = Files.writeString(folder.resolve("loopback.cjs"), """
                const server = require('node:net').Server.prototype;
                const listen = server.listen;
                server.listen = function (port, ...rest) { return listen.call(this, port, '127.0.0.1', ...rest); };
                """);
        Path log = Files.createTempFile(folder, "everything", ".log");
        ProcessBuilder builder = node("-r", loopback.toString(), program("mcp-server-everything"), "streamableHttp");
        builder.environment().put("PORT", "" + port);
        Process process =
                builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        try {
            while (!Files.readString(log).contains("listening")) {
                assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
                Thread.sleep(50);
            }
            return process;
        } catch (InterruptedException e) {
            process.destroyForcibly();
            throw e;
        }
    }

    @Test
    void theInspectorCallsOurServerOverHttp() throws Exception {
        Shop shop = new Shop();
        try (var http = shop.service().build().http(runtime, Shop.TOKEN).start()) {
            var target = List.of(http.url(), "--transport", "http", "--header", "Authorization: Bearer " + Shop.TOKEN);
            assertThat(inspect(target, "--method", "tools/list").get("tools"))
                    .map(tool -> tool.get("name").asString())
                    .contains("buy", "greet");
            JsonNode bought = inspect(target, "--method", "tools/call", "--tool-name", "buy", "--tool-arg", "item=tea");
            assertThat(bought.at("/content/0/text").asString()).isEqualTo("bought tea");
        }
        assertThat(shop.writes).hasValue(1);
    }

    @Test
    void theInspectorCallsOurServerOverStdio() throws Exception {
        List<String> command = Shop.command();
        var entry = Map.of("command", command.get(0), "args", command.subList(1, command.size()));
        Path config = Files.writeString(
                folder.resolve("servers.json"),
                Json.tree(Map.of("mcpServers", Map.of("shop", entry))).toString());
        var target = List.of("--config", config.toString(), "--server", "shop");
        JsonNode greeting = inspect(target, "--method", "tools/call", "--tool-name", "greet", "--tool-arg", "input=Bo");
        assertThat(greeting.at("/content/0/text").asString()).isEqualTo("Hello, Bo");
    }

    private JsonNode inspect(List<String> target, String... request) throws Exception {
        ProcessBuilder builder = node(program("mcp-inspector"), "--cli");
        builder.command().addAll(target);
        builder.command().addAll(List.of(request));
        Path out = folder.resolve("inspector.out");
        Path err = folder.resolve("inspector.err");
        Process process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        try {
            assertThat(process.waitFor(60, TimeUnit.SECONDS)).isTrue();
            assertThat(process.exitValue()).as(Files.readString(err)).isZero();
            return Json.parse(Files.readString(out, UTF_8));
        } finally {
            process.destroyForcibly();
        }
    }

    /** With a home of its own, so that it reads and leaves no settings. */
    private ProcessBuilder node(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder("node");
        builder.command().addAll(List.of(arguments));
        builder.environment().clear();
        builder.environment()
                .putAll(Map.of("PATH", System.getenv("PATH"), "HOME", folder.toString(), "DO_NOT_TRACK", "1"));
        return builder;
    }
}
