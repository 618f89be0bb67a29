package dev.agentharness.langchain4j;

import static dev.agentharness.langchain4j.Loopback.completion;
import static dev.agentharness.langchain4j.Loopback.delta;
import static dev.agentharness.langchain4j.Loopback.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.llm.BridgedErrors;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.EmbeddingModel;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelBridge;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.ModelException.Kind;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.llm.ModelSettings;
import dev.agentharness.llm.Part;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.llm.ToolSpec;
import dev.agentharness.llm.Usage;
import dev.agentharness.loop.Agent;
import dev.langchain4j.exception.HttpException;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiEmbeddingModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ModelsTest {
    record Triage(int priority, String note) {}

    private static final String KEY = "Zq81hunter2hunter2";
    private static final ChatRequest HELLO = ChatRequest.of(Message.user("Hello"));

    private static OpenAiChatModel.OpenAiChatModelBuilder openAi(Loopback server) {
        return OpenAiChatModel.builder()
                .baseUrl(server.url())
                .apiKey(KEY)
                .modelName("m")
                .maxRetries(0);
    }

    private static LangChain4jChatModel model(Loopback server, boolean streaming) {
        return streaming
                ? LangChain4jChatModel.streaming(OpenAiStreamingChatModel.builder()
                        .baseUrl(server.url())
                        .apiKey(KEY)
                        .modelName("m")
                        .build())
                : LangChain4jChatModel.of(openAi(server).build()).withoutOwnRetries();
    }

    private static ModelException failure(ChatModel model) {
        return catchThrowableOfType(ModelException.class, () -> model.chat(HELLO));
    }

    @ParameterizedTest
    @CsvSource({
        "429,slow down,RETRY",
        "500,oops,RETRY",
        "429,insufficient_quota,FALLBACK",
        "401,bad key,FALLBACK",
        "400,context_length_exceeded,CONTEXT",
        "400,bad field,FATAL"
    })
    void errorsAreClassedAndHoldNoKey(int status, String words, Kind kind) throws IOException {
        try (Loopback server = new Loopback(reply(status, "{'error':{'message':'" + words + " " + KEY + "'}}"))) {
            for (boolean streaming : List.of(false, true)) {
                ModelException quiet = failure(model(server, streaming));
                assertThat(quiet.kind()).isEqualTo(kind);
                assertThat(quiet)
                        .hasNoCause()
                        .hasMessageContaining("status " + status)
                        .hasMessageNotContaining(KEY);
                assertThat(failure(model(server, streaming).quotingErrors(KEY))).hasMessageEndingWith(words + " ***");
            }
        }
    }

    @Property(tries = 100, seed = "1")
    void noKeyIsQuoted(
            @ForAll @AlphaChars @StringLength(min = 16, max = 60) String key,
            @ForAll @IntRange(min = 400, max = 599) int status,
            @ForAll @IntRange(max = 700) int offset) {
        HttpException echoed = new HttpException(status, "-".repeat(offset) + key);
        for (BridgedErrors errors : List.of(BridgedErrors.DEFAULT, BridgedErrors.DEFAULT.quoting(key))) {
            assertThat(Failures.classify("m", echoed, errors)).hasMessageNotContaining(key.substring(0, 10));
        }
    }

    @Test
    void oneLayerRetries() throws IOException {
        try (Loopback server = new Loopback(reply(503, "busy"))) {
            failure(ModelRouter.of(
                    LangChain4jChatModel.of(openAi(server).maxRetries(1).build())));
            assertThat(server.requests).hasSize(2);
            server.requests.clear();
            failure(ModelRouter.of(model(server, false)));
            assertThat(server.requests).hasSize(3);
        }
    }

    @ParameterizedTest
    @CsvSource({"stop,COMPLETE", "tool_calls,COMPLETE", "length,LENGTH", "content_filter,REFUSED"})
    void finishReasonsAndUsage(String finish, StopReason reason) throws IOException {
        try (Loopback server = new Loopback(completion("{'content':'Hi'}", finish))) {
            ChatReply reply = model(server, false).chat(HELLO);
            assertThat(reply.stopReason()).isEqualTo(reason);
            assertThat(reply.usage()).isEqualTo(new Usage(10, 5, 4, 0, 2));
        }
    }

    @Test
    void aCutStreamIsNoAnswer() throws IOException {
        try (Loopback server = new Loopback(reply(200, delta("{'content':'Half an'}")))) {
            assertThat(failure(model(server, true)).kind()).isEqualTo(Kind.RETRY);
        }
    }

    @Test
    void aSilentStreamTimesOut() {
        var silent = new dev.langchain4j.model.chat.StreamingChatModel() {
            @Override
            public void doChat(
                    dev.langchain4j.model.chat.request.ChatRequest request,
                    dev.langchain4j.model.chat.response.StreamingChatResponseHandler handler) {}
        };
        ModelException failure = failure(LangChain4jChatModel.streaming(silent, Duration.ofMillis(1)));
        assertThat(failure.kind()).isEqualTo(Kind.RETRY);
        assertThat(failure).hasMessageContaining("Timeout");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cancellingClosesTheSocket(boolean streaming) throws Exception {
        CompletableFuture<Runnable> cancel = new CompletableFuture<>();
        CountDownLatch closed = new CountDownLatch(1);
        try (Loopback server = new Loopback(exchange -> {
            exchange.sendResponseHeaders(200, 0);
            cancel.join().run();
            try {
                for (int i = 0; i < 2000; i++) {
                    exchange.getResponseBody()
                            .write(delta("{'content':'on'}").replace('\'', '"').getBytes(UTF_8));
                    exchange.getResponseBody().flush();
                    LockSupport.parkNanos(10_000_000);
                }
            } catch (IOException e) {
                closed.countDown();
            }
        })) {
            CallContext context = new CallContext() {
                @Override
                public void onCancel(Runnable action) {
                    cancel.complete(action);
                }
            };
            assertThatThrownBy(() -> model(server, streaming).chat(HELLO, context))
                    .isInstanceOf(CancellationException.class);
            assertThat(closed.await(20, TimeUnit.SECONDS)).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void typedOutputIsEnforcedOrAskedFor(boolean enforced) throws IOException {
        try (Loopback server = new Loopback(completion("{'content':'{\\'priority\\':2,\\'note\\':null}'}", "stop"));
                HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            var theirs = openAi(server)
                    .strictJsonSchema(true)
                    .supportedCapabilities(
                            enforced ? Set.of(Capability.RESPONSE_FORMAT_JSON_SCHEMA) : Set.<Capability>of())
                    .build();
            Agent<Triage> agent = Agent.builder("triage")
                    .model(LangChain4jChatModel.of(theirs))
                    .build(Triage.class);

            assertThat(runtime.run(agent, "Printer on fire").output()).isEqualTo(new Triage(2, null));
            assertThat(server.requests.get(0).has("response_format")).isEqualTo(enforced);
            assertThat(server.requests
                            .get(0)
                            .at(enforced ? "/response_format/json_schema/schema/required" : "/messages/0")
                            .toString())
                    .contains("priority", "note");
        }
    }

    @Test
    void mediaSettingsAndOddToolsAreSent() throws IOException {
        JsonSchema schema = JsonSchema.parse(
                "{\"type\":\"object\",\"minProperties\":1,\"properties\":{\"n\":{\"type\":\"integer\",\"minimum\":3}}}");
        String wire = ModelBridge.toolName("crm.find");
        ToolCall earlier = ToolCall.of("c0", "crm.find", "{broken");
        Part image = Part.image(new byte[] {1, 2, 3}, "image/png");
        try (Loopback server = new Loopback(completion(
                "{'tool_calls':[{'id':'c1','type':'function','function':{'name':'" + wire + "','arguments':'{\\'n'}}]}",
                "length"))) {
            ChatReply reply = model(server, false)
                    .chat(ChatRequest.of(
                                    Message.user("Look", image, Part.pdf(new byte[] {4}, "a.pdf")),
                                    Message.assistant("", earlier),
                                    Message.toolResult(earlier, "", image))
                            .withTools(List.of(
                                    new ToolSpec("other", "", schema), new ToolSpec("crm.find", "Finds", schema)))
                            .withToolChoice(ToolChoice.named("crm.find"))
                            .withSettings(ModelSettings.NONE.withTemperature(0.5)));

            assertThat(reply.calls()).containsExactly(new ToolCall("c1", "crm.find", "{\"n", true));
            JsonNode sent = server.requests.get(0);
            assertThat(sent.findValuesAsString("url"))
                    .containsExactly("data:image/png;base64,AQID", "data:image/png;base64,AQID");
            assertThat(sent.findValuesAsString("file_data")).containsExactly("data:application/pdf;base64,BA==");
            assertThat(sent.findValuesAsString("arguments")).containsExactly("{}");
            assertThat(sent.path("tools")).hasSize(1);
            assertThat(sent.path("tools").toString()).contains(wire, "\"minimum\":3", "minProperties");
            assertThat(sent.path("tool_choice")).isEqualTo(Json.tree("required"));
            assertThat(sent.path("temperature").asDouble()).isEqualTo(0.5);
        }
    }

    @Test
    void reasoningGoesToNoOtherModel() throws IOException {
        try (Loopback server = new Loopback(completion("{'content':'Hi','reasoning_content':'pondering'}", "stop"))) {
            var model = LangChain4jChatModel.of(
                    openAi(server).returnThinking(true).sendThinking(true).build());
            ChatRequest next =
                    ChatRequest.of(Message.user("Hello"), model.chat(HELLO).message(), Message.user("More"));
            model.chat(next);
            model.withName("another").chat(next);
            assertThat(server.requests.get(1).toString()).contains("pondering");
            assertThat(server.requests.get(2).toString()).doesNotContain("pondering");
        }
    }

    @Test
    void embeds() throws IOException {
        try (Loopback server = new Loopback(
                reply(
                        200,
                        "{'data':[{'index':0,'embedding':[1,2]},{'index':1,'embedding':[3,4]}],'usage':{'prompt_tokens':2,'total_tokens':2}}"),
                reply(401, KEY))) {
            var theirs = OpenAiEmbeddingModel.builder()
                    .baseUrl(server.url())
                    .apiKey(KEY)
                    .modelName("e")
                    .build();
            EmbeddingModel embeddings = LangChain4jEmbeddingModel.of("small-v1", theirs);

            assertThat(embeddings.embed(List.of("a", "b"))).containsExactly(new float[] {1, 2}, new float[] {3, 4});
            assertThatThrownBy(() -> embeddings.embed("a"))
                    .isInstanceOf(ModelException.class)
                    .hasMessageContaining("401")
                    .hasMessageNotContaining(KEY);
            assertThatThrownBy(() -> embeddings.embed(" ")).hasMessageContaining("blank");
        }
    }
}
