package dev.agentharness.langchain4j;

import static dev.agentharness.langchain4j.Loopback.completion;
import static dev.agentharness.langchain4j.Loopback.delta;
import static dev.agentharness.langchain4j.Loopback.end;
import static dev.agentharness.langchain4j.Loopback.reply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillContext;
import dev.agentharness.skills.SkillResult;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.agent.tool.ToolMemoryId;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.model.anthropic.AnthropicChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ToolLoopTest {
    public record Order(int id, String state) {}

    public static class Orders {
        int calls;

        @Tool("Finds an order")
        public Order findOrder(
                @P("The order's number") int id, @P(value = "A remark", required = false) String remark) {
            calls++;
            return new Order(id, "shipped");
        }

        @Tool("Refunds an order")
        public void refund(int id) throws IOException {
            calls++;
            if (id == 0) {
                throw new RefusedException("There is no such order.");
            }
            throw new IOException("the bank hung up");
        }
    }

    public static class Accounts {
        @Tool
        public String whoAmI(@ToolMemoryId String user, InvocationParameters parameters) {
            SkillContext context = parameters.get(LangChain4jTools.CONTEXT);
            return user + " of " + context.caller().tenant();
        }
    }

    private final Orders orders = new Orders();
    private final String key = "test-key";
    private final String name = "test-model";

    private static String call(String tool, int id) {
        return "{'tool_calls':[{'index':0,'id':'c1','type':'function','function':{'name':'" + tool
                + "','arguments':'{\\'id\\':" + id + "}'}}]}";
    }

    private ChatModel blocking(Loopback server) {
        return LangChain4jChatModel.of(OpenAiChatModel.builder()
                .baseUrl(server.url())
                .apiKey(key)
                .modelName(name)
                .build());
    }

    private Agent<String> agent(ChatModel model) {
        var tools = LangChain4jTools.of(orders).withEffect(Effect.READ_ONLY, "findOrder");
        return Agent.builder("shop").model(model).skills(tools.skills()).build();
    }

    private RunResult<String> run(ChatModel model) {
        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            return runtime.run(agent(model), "Where is order 7?");
        }
    }

    @Test
    void aStreamingModelDrivesTheLoopBehindARouter(@TempDir Path folder) throws IOException {
        try (Loopback server = new Loopback(
                        reply(503, "busy"),
                        reply(200, delta(call("findOrder", 7)) + end("tool_calls")),
                        reply(200, delta("{'content':'It has '}") + delta("{'content':'shipped.'}") + end("stop")));
                HarnessRuntime runtime = HarnessRuntime.open(folder.resolve("runs.db"))) {
            String url = server.url();
            var theirs = OpenAiStreamingChatModel.builder()
                    .baseUrl(url)
                    .apiKey(key)
                    .modelName(name)
                    .build();
            ChatModel model =
                    ModelRouter.of(LangChain4jChatModel.streaming(theirs).quotingErrors(key));

            RunResult<String> result = runtime.run(agent(model), "Where is order 7?");

            assertThat(result.output()).isEqualTo("It has shipped.");
            assertThat(result.spend().inputTokens()).isEqualTo(20);
            assertThat(orders.calls).isEqualTo(1);
            assertThat(server.requests).hasSize(3);
            assertThat(server.requests.get(2).findValuesAsString("tool_call_id"))
                    .containsExactly("c1");
            assertThat(server.requests.get(2).path("messages").toString()).contains("shipped");
            assertThat(server.requests
                            .get(2)
                            .at("/tools/0/function/parameters/properties/id/description")
                            .asString())
                    .isEqualTo("The order's number");
        }
    }

    @Test
    void aBlockingModelDrivesTheLoopThoughItRepeatsCallIds() throws IOException {
        try (Loopback server = new Loopback(
                completion(call("findOrder", 7), "tool_calls"),
                completion(call("findOrder", 8), "stop"),
                completion("{'content':'Both shipped.'}", "stop"))) {
            assertThat(run(blocking(server)).output()).isEqualTo("Both shipped.");
            assertThat(server.requests.get(2).findValuesAsString("tool_call_id"))
                    .hasSize(2)
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void anthropicGetsItsThinkingBackAndItsCachedTokensCounted() throws IOException {
        String usage =
                "'usage':{'input_tokens':1,'output_tokens':5,'cache_read_input_tokens':100,'cache_creation_input_tokens':10}}";
        try (Loopback server = new Loopback(
                reply(
                        200,
                        "{'content':[{'type':'thinking','thinking':'Look it up.','signature':'sig'},{'type':'redacted_thinking','data':'sealed'},{'type':'tool_use','id':'t1','name':'findOrder','input':{'id':7}}],'stop_reason':'tool_use',"
                                + usage),
                reply(200, "{'content':[{'type':'text','text':'Shipped.'}],'stop_reason':'end_turn'," + usage))) {
            RunResult<String> result = run(LangChain4jChatModel.of(AnthropicChatModel.builder()
                    .baseUrl(server.url())
                    .apiKey(key)
                    .modelName(name)
                    .returnThinking(true)
                    .build()));

            assertThat(result.output()).isEqualTo("Shipped.");
            assertThat(result.spend().inputTokens()).isEqualTo(222);
            assertThat(server.requests.get(1).at("/messages/1").toString())
                    .contains("Look it up.", "\"sig\"", "sealed");
        }
    }

    @Test
    void anUndeclaredToolThatThrowsIsNeitherRepeatedNorShownToTheModel() throws IOException {
        try (Loopback server = new Loopback(completion(call("refund", 7), "tool_calls"))) {
            assertThat(run(blocking(server)).status()).isEqualTo(RunStatus.WAITING);
            assertThat(orders.calls).isEqualTo(1);
            assertThat(server.requests).hasSize(1);
        }
    }

    @Test
    void aRefusalGoesToTheModel() throws IOException {
        try (Loopback server =
                new Loopback(completion(call("refund", 0), "tool_calls"), completion("{'content':'Sorry.'}", "stop"))) {
            assertThat(run(blocking(server)).output()).isEqualTo("Sorry.");
            assertThat(server.requests.get(1).toString()).contains("no such order");
        }
    }

    @Test
    void badArgumentsNeverReachTheMethod() {
        Skill<JsonNode, String> find = LangChain4jTools.of(orders).skills().get(0);
        SkillContext context = SkillContext.standalone(Caller.ANONYMOUS);
        for (String arguments : List.of("{}", "{\"id\":1.5}", "{\"id\":1,\"remak\":\"x\"}", "{\"id\":99999999999}")) {
            SkillResult<String> result = find.execute(Json.parse(arguments), context);
            assertThat(result.success()).as(arguments).isFalse();
            assertThat(result.errorMessage()).as(arguments).containsAnyOf("id", "remak");
        }
        assertThat(orders.calls).isZero();
        assertThat(find.execute(Json.parse("{\"id\":1,\"remark\":null}"), context)
                        .value())
                .contains("shipped");
    }

    @Test
    void mistakesInSettingUpAreNamed() {
        assertThatThrownBy(() -> LangChain4jTools.of(orders).withEffect(Effect.READ_ONLY, "find"))
                .hasMessageContaining("[findOrder, refund]");
        assertThatThrownBy(() -> LangChain4jTools.of(new Accounts()).skills()).hasMessageContaining("withMemoryId");
    }

    @Test
    void aToolSeesItsCaller() {
        var tools = LangChain4jTools.of(new Accounts())
                .withMemoryId(context -> context.caller().user());
        assertThat(tools.skills()
                        .get(0)
                        .execute(Json.object(), SkillContext.standalone(Caller.of("acme", "ann")))
                        .value())
                .isEqualTo("ann of acme");
    }
}
