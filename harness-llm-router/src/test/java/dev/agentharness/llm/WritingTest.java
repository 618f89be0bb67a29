package dev.agentharness.llm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotBlank;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

class WritingTest {
    record Answer(@NotBlank String city, @Max(9) Integer stars) {}

    record Free(Map<String, Integer> counts) {}

    record Tree(List<Tree> children) {}

    private static final JsonSchema SCHEMA = JsonType.of(Answer.class).schema();
    private static final ChatRequest HELLO = ChatRequest.of(Message.system("Be brief."), Message.user("Hi"));
    private static final List<ToolSpec> TOOLS =
            List.of(new ToolSpec("pay", "Pays", SCHEMA), new ToolSpec("ping", "Pings", JsonSchema.parse("{}")));

    private final FakeServer server = new FakeServer((request, reply) -> reply.send(
            200,
            (request.line().contains("/chat/")
                            ? Wire.CHAT
                            : request.line().contains("/responses") ? Wire.RESPONSES : Wire.ANTHROPIC)
                    .stream()));

    @AfterEach
    void close() throws IOException {
        server.close();
    }

    private JsonNode sent(ChatModel model, ChatRequest request) {
        model.chat(request);
        return server.lastBody();
    }

    private ChatModel chat(Provider provider) {
        return Wire.CHAT.model(server, builder -> ((OpenAiChatModel.Builder) builder).provider(provider));
    }

    private static JsonNode json(String singleQuoted) {
        return Json.parse(singleQuoted.replace('\'', '"'));
    }

    @Test
    void nothingIsSentThatWasNotSet() {
        assertThat(sent(Wire.CHAT.model(server), HELLO).propertyNames())
                .containsExactlyInAnyOrder("model", "stream", "stream_options", "messages");
        assertThat(sent(Wire.RESPONSES.model(server), HELLO).propertyNames())
                .containsExactlyInAnyOrder("model", "stream", "store", "include", "input");
        assertThat(sent(Wire.ANTHROPIC.model(server), HELLO).propertyNames())
                .containsExactlyInAnyOrder("model", "stream", "max_tokens", "cache_control", "system", "messages");
        assertThat(server.requests.getLast().line()).startsWith("POST /v1/messages ");
        assertThat(server.requests.getLast().headers())
                .containsEntry("x-api-key", Wire.KEY)
                .containsEntry("anthropic-version", "2023-06-01");
    }

    @ParameterizedTest
    @EnumSource(Wire.class)
    void aToolLoopMovesBetweenProtocolsAndReasoningGoesBackToItsOriginAlone(Wire from) {
        ChatRequest next = Wire.followUp(HELLO, from.model(server).chat(HELLO));
        for (Wire to : Wire.values()) {
            JsonNode body = sent(to.model(server), next);
            Wire.assertPaired(body, 2);
            assertThat(body.toString()).contains("Héllo 世界");
            assertThat(body.toString().contains("private thought")).isEqualTo(to == from);
        }
        assertThat(sent(from.model(server, builder -> builder.model("sibling")), next)
                        .toString())
                .doesNotContain("private thought", "fc_1", "msg_1");
    }

    @Test
    void anthropicGetsAllResultsInOneMessageNoEmptyTurnAndABudgetOnlyWhereItIsAllowed() {
        ChatModel model =
                Wire.ANTHROPIC.model(server, builder -> ((AnthropicModel.Builder) builder).thinkingBudget(2000));
        JsonNode own = sent(model, Wire.followUp(HELLO, model.chat(HELLO)));

        assertThat(own.at("/messages/1/content").findValuesAsString("type"))
                .containsExactly("thinking", "text", "tool_use", "tool_use");
        assertThat(own.at("/messages/2/content")).hasSize(2);
        assertThat(own.at("/thinking/budget_tokens").asInt())
                .isLessThan(own.get("max_tokens").asInt())
                .isEqualTo(2000);
        assertThat(sent(model, Wire.followUp(HELLO, Wire.CHAT.model(server).chat(HELLO)))
                        .has("thinking"))
                .isFalse();
        assertThat(sent(model, HELLO.withTools(TOOLS).withToolChoice(ToolChoice.REQUIRED))
                        .has("thinking"))
                .isFalse();
        assertThat(sent(model, ChatRequest.of(Message.user("a"), Message.assistant(" "), Message.user("b")))
                        .get("messages"))
                .hasSize(1);
    }

    @Test
    void presetsAdaptAForeignHistory() {
        ChatRequest foreign = Wire.followUp(HELLO, Wire.ANTHROPIC.model(server).chat(HELLO))
                .withSettings(ModelSettings.NONE.withMaxOutputTokens(9));
        ChatRequest thenUser =
                foreign.withMessages(Stream.concat(foreign.messages().stream(), Stream.of(Message.user("More")))
                        .toList());

        assertThat(sent(chat(Provider.DEEPSEEK), foreign)
                        .at("/messages/2/reasoning_content")
                        .stringValue())
                .isEmpty();
        assertThat(sent(chat(Provider.GEMINI), foreign).findValuesAsString("thought_signature"))
                .contains("skip_thought_signature_validator");
        JsonNode mistral = sent(chat(Provider.MISTRAL), thenUser);
        Wire.assertPaired(mistral, 2);
        assertThat(mistral.findValuesAsString("tool_call_id")).allMatch(id -> id.matches("[a-zA-Z0-9]{9}"));
        assertThat(mistral.findValuesAsString("role")).endsWith("tool", "assistant", "user");
        assertThat(mistral.propertyNames()).contains("max_tokens").doesNotContain("stream_options");
        assertThat(sent(chat(Provider.AZURE), foreign).propertyNames()).contains("max_completion_tokens");
        assertThat(server.requests.getLast().headers())
                .containsEntry("api-key", Wire.KEY)
                .doesNotContainKey("Authorization");
        ChatModel groq = chat(Provider.GROQ);
        assertThat(sent(groq, Wire.followUp(HELLO, groq.chat(HELLO))).toString())
                .doesNotContain("reasoning");
        assertThat(Stream.of(
                                "https://api.groq.com/openai/v1",
                                "https://x.openai.azure.com/openai/v1",
                                "http://api.groq.com.example/v1")
                        .map(Provider::at))
                .containsExactly(Provider.GROQ, Provider.AZURE, Provider.GENERIC);
    }

    @Test
    void aNamedChoiceTakesEachServersForm() {
        ChatRequest request = HELLO.withTools(TOOLS)
                .withToolChoice(ToolChoice.named("ping"))
                .withSettings(ModelSettings.NONE.withParallelToolCalls(false));

        assertThat(sent(chat(Provider.OPENAI), request).get("tool_choice"))
                .isEqualTo(json("{'type':'function','function':{'name':'ping'}}"));
        assertThat(sent(Wire.RESPONSES.model(server), request).get("tool_choice"))
                .isEqualTo(json("{'type':'function','name':'ping'}"));
        assertThat(sent(Wire.ANTHROPIC.model(server), request).get("tool_choice"))
                .isEqualTo(json("{'type':'tool','name':'ping','disable_parallel_tool_use':true}"));
        assertThat(sent(chat(Provider.LLAMA_CPP), request).get("tools")).hasSize(1);
    }

    @Property(seed = "10", tries = 200)
    void anyToolNameIsMappedLegallyAndBack(@ForAll @StringLength(min = 1, max = 128) String name) {
        List<ToolSpec> tools = Stream.of(name + ".x", name + "_x", name)
                .map(each -> new ToolSpec(each, "", SCHEMA))
                .toList();

        assertThat(tools)
                .allSatisfy(tool -> assertThat(WireNames.toolFor(WireNames.tool(tool.name()), tools))
                        .isEqualTo(tool.name()));
        assertThat(WireNames.tool(name)).matches("[a-zA-Z0-9_-]{1,64}");
    }

    @Test
    void aForbiddenNameIsRestoredInTheReply() {
        server.handler = (request, reply) -> reply.send(
                200,
                Wire.CHAT.stream()
                        .replace(
                                "\"pay\"",
                                request.json().at("/tools/0/function/name").toString()));

        assertThat(Wire.CHAT
                        .model(server)
                        .chat(HELLO.withTools(List.of(new ToolSpec("bank.pay", "", SCHEMA))))
                        .calls()
                        .get(0)
                        .name())
                .isEqualTo("bank.pay");
        assertThat(server.lastBody().toString()).doesNotContain("bank.pay");
    }

    @Test
    void structuredOutputTakesEachProvidersStrictFormOrFallsBack() {
        ChatRequest typed = HELLO.withOutputSchema(SCHEMA);
        JsonNode openAi = sent(chat(Provider.OPENAI), typed).at("/response_format/json_schema");
        assertThat(openAi.get("strict").asBoolean()).isTrue();
        assertThat(openAi.at("/schema/required")).isEqualTo(json("['city','stars']"));
        assertThat(openAi.at("/schema/properties/stars"))
                .isEqualTo(json("{'anyOf':[{'type':'integer','maximum':9},{'type':'null'}]}"));
        assertThat(sent(Wire.RESPONSES.model(server), typed).at("/text/format/schema"))
                .isEqualTo(openAi.get("schema"));

        JsonNode anthropic = sent(Wire.ANTHROPIC.model(server), typed).at("/output_config/format/schema");
        assertThat(anthropic.get("required")).isEqualTo(json("['city']"));
        assertThat(anthropic.at("/properties/stars").propertyNames()).containsExactly("type", "description");

        assertThat(sent(
                                chat(Provider.OPENAI),
                                HELLO.withOutputSchema(JsonType.of(Free.class).schema()))
                        .at("/response_format/json_schema/strict")
                        .asBoolean())
                .isFalse();
        assertThat(sent(
                                Wire.ANTHROPIC.model(server),
                                HELLO.withOutputSchema(JsonType.of(Tree.class).schema()))
                        .at("/system/1/text")
                        .asString())
                .contains("children");
        assertThat(sent(chat(Provider.DEEPSEEK), typed).toString()).contains("json_object", "Be brief.", "stars");
        assertThat(sent(chat(Provider.LLAMA_CPP), typed.withTools(TOOLS)).has("response_format"))
                .isFalse();
    }

    @Test
    void imagesAndPdfsTakeEachProtocolsForm() {
        ToolCall call = Wire.CALLS.get(1);
        ChatRequest request = ChatRequest.of(
                Message.user("Look", Part.pdf(new byte[] {1}, "a.pdf")),
                Message.assistant("", call),
                Message.toolResult(call, "shot", Part.image(new byte[] {2}, "image/png")));

        JsonNode chat = sent(Wire.CHAT.model(server), request);
        assertThat(chat.at("/messages/0/content/1"))
                .isEqualTo(json(
                        "{'type':'file','file':{'filename':'a.pdf','file_data':'data:application/pdf;base64,AQ=='}}"));
        assertThat(chat.at("/messages/3/content/1/image_url/url").asString()).isEqualTo("data:image/png;base64,Ag==");
        JsonNode responses = sent(Wire.RESPONSES.model(server), request);
        assertThat(responses.at("/input/0/content/1/type").asString()).isEqualTo("input_file");
        assertThat(responses.at("/input/2/output/1/image_url").asString()).isEqualTo("data:image/png;base64,Ag==");
        JsonNode anthropic = sent(Wire.ANTHROPIC.model(server), request);
        assertThat(anthropic.at("/messages/0/content/1"))
                .isEqualTo(json(
                        "{'type':'document','source':{'type':'base64','media_type':'application/pdf','data':'AQ=='}}"));
        assertThat(anthropic.at("/messages/2/content/0/content/1/source/data").asString())
                .isEqualTo("Ag==");
    }

    @ParameterizedTest
    @EnumSource(Wire.class)
    void aLaterRequestRepeatsTheEarlierOnesBytes(Wire wire) {
        ChatModel model = wire.model(server);
        ChatRequest first = HELLO.withTools(TOOLS);
        model.chat(Wire.followUp(first, model.chat(first)));
        String earlier = server.requests.getFirst().body();

        assertThat(server.requests.getLast().body()).startsWith(earlier.substring(0, earlier.length() - "]}".length()));
    }

    @Test
    void aMessageIsEncodedOnceForEachModel() {
        Message message = Message.user("Hi");
        AtomicInteger encodings = new AtomicInteger();
        Stream.of("a", "b", "a", "b")
                .forEach(model -> message.encodings.get(model, message, same -> new byte[encodings.incrementAndGet()]));

        assertThat(encodings).hasValue(2);
    }

    @Test
    void embeddingsComeBackInOrderAcrossBatches() {
        server.handler = (request, reply) -> reply.send(
                200,
                request.json().get("input").size() == 2
                        ? "{\"data\":[{\"index\":1,\"embedding\":[2,0.5]},{\"index\":0,\"embedding\":[1,0.5]}]}"
                        : "{\"data\":[{\"index\":0,\"embedding\":[3,0.5]}]}");
        OpenAiEmbeddingModel.Builder builder =
                OpenAiEmbeddingModel.builder().baseUrl(server.url()).model("e");

        assertThat(builder.batchSize(2).build().embed(List.of("a", "b", "c")))
                .extracting(vector -> vector[0])
                .containsExactly(1f, 2f, 3f);
        assertThatThrownBy(() -> builder.batchSize(3).build().embed(List.of("a", "b", "c")))
                .hasMessageContaining("each of 3 texts");
    }
}
