package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.AnthropicModel;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.HttpChatModel;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.ModelSettings;
import dev.agentharness.llm.OpenAiChatModel;
import dev.agentharness.llm.OpenAiResponsesModel;
import dev.agentharness.llm.Provider;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.llm.ToolSpec;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import java.io.File;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A real server with a tiny untrained model, which proves the protocol and nothing about answers. */
class LlamaServerIT {
    enum Unit {
        CELSIUS,
        FAHRENHEIT
    }

    record Forecast(
            @NotBlank String city,
            @Min(1) @Max(7) int days,
            @NotNull Unit unit) {}

    private static final ModelSettings GREEDY =
            ModelSettings.NONE.withTemperature(0).withMaxOutputTokens(300);

    private static Process server;
    private static String url;

    @BeforeAll
    static void start() throws Exception {
        int port;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = socket.getLocalPort();
        }
        url = "http://127.0.0.1:" + port;
        server = new ProcessBuilder(
                        Setting.path("llama.server").toString(),
                        "-m",
                        Setting.path("llama.model").toString(),
                        "--host",
                        "127.0.0.1",
                        "--port",
                        String.valueOf(port),
                        "--jinja",
                        "-c",
                        "4096",
                        "-np",
                        "1",
                        "-t",
                        "1",
                        "--offline",
                        "--no-webui")
                .redirectErrorStream(true)
                .redirectOutput(new File("target/llama-server.log"))
                .start();
        for (int tries = 0; !isUp(); tries++) {
            assertThat(server.isAlive() && tries < 600)
                    .as("llama-server starts; see target/llama-server.log")
                    .isTrue();
            Thread.sleep(100);
        }
    }

    private static boolean isUp() {
        try {
            return ((HttpURLConnection) URI.create(url + "/health").toURL().openConnection()).getResponseCode() == 200;
        } catch (IOException notYet) {
            return false;
        }
    }

    @AfterAll
    static void stop() {
        if (server != null) {
            server.destroyForcibly().onExit().join();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAgentGetsAValidTypedCall(boolean streaming) {
        List<Forecast> calls = new ArrayList<>();
        Agent<String> agent = Agent.builder("weather")
                .model(model("chat", streaming))
                .skills(Skill.of(
                        SkillSpec.of("forecast", "Gives the weather", Effect.READ_ONLY),
                        Forecast.class,
                        Boolean.class,
                        (in, context) -> calls.add(in)))
                .firstToolChoice(ToolChoice.REQUIRED)
                .build();
        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            RunResult<String> result = runtime.run(agent, "Weather?");

            assertThat(result.output()).isEqualTo("Hello from tiny.");
            assertThat(result.spend().tokens()).isPositive();
            assertThat(calls)
                    .singleElement()
                    .satisfies(call -> assertThat(call.days()).isBetween(1, 7));
        }
    }

    private static ChatModel model(String protocol, boolean streaming) {
        return switch (protocol) {
            case "chat" ->
                configure(OpenAiChatModel.builder().provider(Provider.LLAMA_CPP), streaming)
                        .build();
            case "responses" ->
                configure(OpenAiResponsesModel.builder(), streaming).build();
            default -> configure(AnthropicModel.builder(), streaming).build();
        };
    }

    private static <B extends HttpChatModel.Builder<B>> B configure(B builder, boolean streaming) {
        return builder.baseUrl(url + "/v1").model("tiny").streaming(streaming).settings(GREEDY);
    }

    @ParameterizedTest
    @CsvSource({"chat,true", "chat,false", "responses,true", "responses,false", "anthropic,true", "anthropic,false"})
    void eachProtocolGivesTextUsageAndAForcedCallAndTakesItsResult(String protocol, boolean streaming) {
        ChatModel model = model(protocol, streaming);
        ChatRequest request = ChatRequest.of(Message.system("Be brief."), Message.user("Weather?"))
                .withTools(List.of(new ToolSpec(
                        "weather.forecast",
                        "Gives the weather",
                        JsonType.of(Forecast.class).schema())));

        ChatReply text = model.chat("Hi");
        ChatReply forced = model.chat(request.withToolChoice(ToolChoice.REQUIRED));

        assertThat(text.text()).isEqualTo("Hello from tiny.");
        assertThat(List.of(text.usage().inputTokens(), text.usage().outputTokens()))
                .allMatch(tokens -> tokens > 0);
        assertThat(forced.calls()).extracting(ToolCall::name).containsExactly("weather.forecast");
        assertThat(JsonType.of(Forecast.class)
                        .parse(forced.calls().get(0).arguments())
                        .days())
                .isBetween(1, 7);
        List<Message> history = Stream.concat(
                        request.messages().stream(),
                        Stream.of(
                                forced.message(),
                                Message.toolResult(forced.calls().get(0), "Sunny")))
                .toList();
        for (String next : List.of("chat", "responses", "anthropic")) {
            assertThat(model(next, streaming)
                            .chat(request.withMessages(history))
                            .text())
                    .as(next)
                    .isEqualTo("Hello from tiny.");
        }
        assertThatThrownBy(() -> model.chat("x".repeat(5_000)))
                .isInstanceOfSatisfying(
                        ModelException.class, e -> assertThat(e.kind()).isEqualTo(ModelException.Kind.CONTEXT));
    }

    @Test
    void aStrictSchemaIsAccepted() {
        record Sky(@NotNull Unit unit, @Min(1) int days, Boolean windy) {}
        JsonType<Sky> type = JsonType.of(Sky.class);

        assertThat(type.parse(model("chat", true)
                                .chat(ChatRequest.of(Message.user("Sky?")).withOutputSchema(type.schema()))
                                .text())
                        .days())
                .isPositive();
    }
}
