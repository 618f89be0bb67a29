package dev.agentharness.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.ModelSettings;
import dev.agentharness.llm.Part;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.SkillRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.JsonNode;

/** Spring AI's own OpenAI client against a loopback server. */
class SpringAiTest {
    public record Order(String id) {}

    /** As Spring Security keeps its user in MODE_INHERITABLETHREADLOCAL. */
    private static final ThreadLocal<Integer> USER = new InheritableThreadLocal<>();

    private static final String KEY = "my-private-key-123";
    private final List<String> done = new CopyOnWriteArrayList<>();
    private LoopbackModel server;
    private OpenAiChatModel openAi;
    private ChatModel model;

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws IOException {
        server = new LoopbackModel();
        openAi = OpenAiChatModel.builder()
                .options(OpenAiChatOptions.builder()
                        .baseUrl(server.url())
                        .apiKey(KEY)
                        .model("m")
                        .maxRetries(0)
                        .build())
                .build();
        model = SpringAi.model("theirs", openAi);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private ToolCallback tool(String name) {
        return FunctionToolCallback.builder(name, (Order order) -> {
                    if (order.id().isEmpty()) {
                        throw new RefusedException("No such order");
                    }
                    done.add(name + " " + order.id());
                    return order;
                })
                .description("Works on an order")
                .inputType(Order.class)
                .build();
    }

    private ApplicationContextRunner app() {
        return Apps.in(folder)
                .withBean("theirs", OpenAiChatModel.class, () -> openAi)
                .withBean("find", ToolCallback.class, () -> tool("find"))
                .withBean("ship", ToolCallback.class, () -> tool("ship"));
    }

    @Test
    void ourLoopRunsTheirToolsForTheirModel() {
        server.calls("find", "{\"id\":\"A\"}");
        server.calls("ship", "{\"id\":\"\"}");
        server.calls("ship", "{\"id\":\"A\"}");
        server.streams("stop", "Ship", "ped");
        app().withPropertyValues("harness.tool-effects.find=read-only").run(context -> {
            Agent<String> agent = Agent.builder("a")
                    .instructions("Be {brief}")
                    .model(context.getBean(ChatModel.class))
                    .skills(context.getBean(SkillRegistry.class))
                    .build();
            RunHandle<String> run = context.getBean(HarnessRuntime.class).start(agent, "Ship A");

            assertThat(run.result().output()).isEqualTo("Shipped");
            assertThat(run.result().spend().inputTokens()).isEqualTo(40);
            assertThat(done).containsExactly("find A", "ship A");
            assertThat(run.history())
                    .filteredOn(event -> event.type() == EventType.WRITE_STARTED)
                    .extracting(RunEvent::label)
                    .containsExactly("skill:ship", "skill:ship");
            JsonNode last = server.requests.get(3);
            assertThat(last.get("tools").findValuesAsString("name")).containsExactly("find", "ship");
            assertThat(last.findValuesAsString("tool_call_id")).hasSize(3).doesNotHaveDuplicates();
            assertThat(last.toString()).contains("No such order", "Be {brief}");
        });
    }

    @Test
    void anEffectForNoToolStopsTheStart() {
        app().withPropertyValues("harness.tool-effects.fnid=read-only")
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContaining("\"fnid\", but the tools are [find, ship]"));
    }

    @Test
    void streamsTextAndSendsSettingsAndImages() {
        server.streams("length", "a", "b");
        List<String> seen = new ArrayList<>();
        ChatReply reply = model.chat(
                ChatRequest.of(Message.user("What?", Part.image(new byte[] {1, 2, 3}, "image/png")))
                        .withSettings(ModelSettings.NONE.withTemperature(0.25)),
                CallContext.onText(seen::add, seen::clear));

        assertThat(seen).containsExactly("a", "b");
        assertThat(reply.stopReason()).isEqualTo(StopReason.LENGTH);
        assertThat(server.requests.get(0).toString())
                .contains("data:image/png;base64,AQID", "\"temperature\":0.25", "\"model\":\"m\"");
    }

    @Test
    void aCutStreamIsNoAnswer() {
        server.streams(null, "Half");
        assertThatThrownBy(() -> model.chat("Hi")).hasMessageContaining("before it was whole");
    }

    @ParameterizedTest
    @CsvSource({"401,Bad key,FALLBACK", "503,Busy,FALLBACK", "400,maximum context length,CONTEXT", "400,Nonsense,FATAL"
    })
    void errorsAreClassedAndHoldNoKey(int status, String words, ModelException.Kind kind) {
        server.fails(status, words + " " + KEY);
        assertThatThrownBy(() -> model.chat("Hi"))
                .hasNoCause()
                .hasMessageNotContaining(KEY)
                .hasMessageEndingWith("left out, as they may hold a key.")
                .isInstanceOfSatisfying(ModelException.class, e -> {
                    assertThat(e.kind()).isEqualTo(kind);
                    assertThat(e.status()).isEqualTo(status);
                });
    }

    @Test
    void whatCannotBeSaidIsRefused() {
        assertThatThrownBy(() -> model.chat(ChatRequest.of(Message.user("Hi")).withToolChoice(ToolChoice.REQUIRED)))
                .hasMessageContaining("a forced tool call");
        assertThat(server.requests).isEmpty();
    }

    @Test
    void aModelThatDoesNotStreamIsCalled() {
        assertThat(SpringAi.model(
                                "plain",
                                prompt -> new ChatResponse(List.of(new Generation(new AssistantMessage("Hello")))))
                        .chat("Hi")
                        .text())
                .isEqualTo("Hello");
    }

    @Test
    void cancellingTheRunInterruptsTheCall() throws Exception {
        CountDownLatch called = new CountDownLatch(1);
        CountDownLatch interrupted = new CountDownLatch(1);
        ChatModel stuck = SpringAi.model("stuck", prompt -> {
            called.countDown();
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException e) {
                interrupted.countDown();
            }
            return new ChatResponse(List.of());
        });
        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            RunHandle<String> run =
                    runtime.start(Agent.builder("a").model(stuck).build(), "Hi");
            called.await();
            run.cancel();
            assertThat(run.result().status()).isEqualTo(RunStatus.CANCELLED);
            assertThat(interrupted.await(1, TimeUnit.MINUTES)).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource({"error", "INSUFFICIENT_SYSTEM_RESOURCE", "MALFORMED_FUNCTION_CALL"})
    void aReplyThatTheServerBrokeOffIsNoAnswer(String reason) {
        ChatModel broken = SpringAi.model(
                "broken",
                prompt -> new ChatResponse(List.of(new Generation(
                        new AssistantMessage("Half"),
                        ChatGenerationMetadata.builder().finishReason(reason).build()))));
        assertThatThrownBy(() -> broken.chat("Hi"))
                .isInstanceOfSatisfying(
                        ModelException.class, e -> assertThat(e.kind()).isEqualTo(ModelException.Kind.RETRY));
    }

    @Test
    void aBlockingModelNeverSeesAnEarlierCallersInheritedUser() {
        ChatModel personal = SpringAi.model(
                "personal",
                prompt -> new ChatResponse(List.of(new Generation(new AssistantMessage("For " + USER.get())))));
        try {
            for (int user = 0; user < 5; user++) {
                USER.set(user);
                assertThat(personal.chat("Hi").text()).isEqualTo("For " + user);
            }
        } finally {
            USER.remove();
        }
    }
}
