package dev.agentharness.llm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.json.JsonType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The three protocols, each with a streamed reply of our own writing: reasoning, the text "Héllo 世界", and two calls. */
enum Wire {
    CHAT("""
            {"choices":[{"delta":{"role":"assistant","reasoning_content":"private thought"}}]}
            {"choices":[{"delta":{"content":"Héllo "}}]}
            {"choices":[{"delta":{"content":"世界"}}]}
            {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"call_a","function":{"name":"pay","arguments":"{\\"amount\\":1"}}]}}]}
            {"choices":[{"delta":{"tool_calls":[{"index":1,"id":"call_b","function":{"name":"ping","arguments":""}}]}}]}
            {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"00"}}]}}]}
            {"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"}"}}]}}]}
            {"choices":[{"delta":{},"finish_reason":"tool_calls"}]}
            {"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":20,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":10},"completion_tokens_details":{"reasoning_tokens":5}}}
            [DONE]"""),
    RESPONSES("""
            {"type":"response.created","response":{"status":"in_progress"}}
            {"type":"response.output_item.done","item":{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"private thought"}}
            {"type":"response.output_text.delta","delta":"Héllo "}
            {"type":"response.output_text.delta","delta":"世界"}
            {"type":"response.output_item.done","item":{"type":"message","id":"msg_1","phase":"commentary","content":[{"type":"output_text","text":"Héllo 世界"}]}}
            {"type":"response.output_item.added","item":{"type":"function_call"}}
            {"type":"response.output_item.done","item":{"type":"function_call","id":"fc_1","call_id":"call_a","name":"pay","arguments":"{\\"amount\\":100}"}}
            {"type":"response.output_item.added","item":{"type":"function_call"}}
            {"type":"response.output_item.done","item":{"type":"function_call","id":"fc_2","call_id":"call_b","name":"ping","arguments":""}}
            {"type":"response.completed","response":{"status":"completed","output":[],"usage":{"input_tokens":100,"output_tokens":20,"input_tokens_details":{"cached_tokens":60,"cache_write_tokens":10},"output_tokens_details":{"reasoning_tokens":5}}}}"""),
    ANTHROPIC("""
            {"type":"message_start","message":{"usage":{"input_tokens":30,"cache_read_input_tokens":60,"cache_creation_input_tokens":10,"output_tokens":1}}}
            {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}
            {"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"private thought"}}
            {"type":"content_block_stop","index":0}
            {"type":"content_block_start","index":1,"content_block":{"type":"text","text":""}}
            {"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"Héllo "}}
            {"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"世界"}}
            {"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"call_a","name":"pay","input":{}}}
            {"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\\"amount\\":1"}}
            {"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"00"}}
            {"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"}"}}
            {"type":"content_block_stop","index":2}
            {"type":"content_block_start","index":3,"content_block":{"type":"tool_use","id":"call_b","name":"ping","input":{}}}
            {"type":"content_block_stop","index":3}
            {"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":20,"output_tokens_details":{"thinking_tokens":5}}}
            {"type":"message_stop"}""");

    static final String KEY = "Zq81mXw4TtK09pLs";
    static final List<ToolCall> CALLS =
            List.of(ToolCall.of("call_a", "pay", "{\"amount\":100}"), ToolCall.of("call_b", "ping", "{}"));

    private final String events;

    Wire(String events) {
        this.events = events;
    }

    String stream() {
        return sse(events.lines().toArray(String[]::new));
    }

    static String sse(String... events) {
        return Stream.of(events).map(event -> "data: " + event + "\n\n").collect(Collectors.joining());
    }

    /** A whole Chat Completions reply. */
    static String says(String text) {
        return "{\"choices\":[{\"message\":{\"content\":\"" + text
                + "\"},\"finish_reason\":\"stop\"}],\"usage\":{\"prompt_tokens\":1000,\"completion_tokens\":100}}";
    }

    HttpChatModel model(FakeServer server) {
        return model(server, builder -> {});
    }

    HttpChatModel model(FakeServer server, Consumer<HttpChatModel.Builder<?>> settings) {
        return switch (this) {
            case CHAT -> with(OpenAiChatModel.builder(), server, settings).build();
            case RESPONSES ->
                with(OpenAiResponsesModel.builder(), server, settings).build();
            case ANTHROPIC -> with(AnthropicModel.builder(), server, settings).build();
        };
    }

    private <B extends HttpChatModel.Builder<B>> B with(
            B builder, FakeServer server, Consumer<HttpChatModel.Builder<?>> settings) {
        settings.accept(builder.baseUrl(server.url() + "/v1").apiKey(KEY).model(name().toLowerCase(Locale.ROOT)));
        return builder;
    }

    /** The conversation after a reply, with a result for each call. */
    static ChatRequest followUp(ChatRequest request, ChatReply reply) {
        List<Message> messages = new ArrayList<>(request.messages());
        // Through JSON, as in a run.
        messages.add(
                JsonType.of(Message.class).decode(JsonType.of(Message.class).encode(reply.message())));
        reply.calls().forEach(call -> messages.add(Message.toolResult(call, "result of " + call.name())));
        if (reply.calls().isEmpty()) {
            messages.add(Message.user("Go on"));
        }
        return request.withMessages(messages);
    }

    /** The ids of the calls and of the results in a request of any protocol. */
    static void assertPaired(JsonNode body, int calls) {
        List<String> made = new ArrayList<>();
        List<String> answered = new ArrayList<>(body.findValuesAsString("tool_call_id"));
        answered.addAll(body.findValuesAsString("tool_use_id"));
        for (JsonNode item : body.has("input") ? body.get("input") : body.get("messages")) {
            item.path("tool_calls").forEach(call -> made.add(call.get("id").asString()));
            item.path("content")
                    .valueStream()
                    .filter(block -> block.path("type").asString("").equals("tool_use"))
                    .forEach(block -> made.add(block.get("id").asString()));
            if (item.has("call_id")) {
                (item.has("output") ? answered : made).add(item.get("call_id").asString());
            }
        }
        assertThat(made)
                .hasSize(calls)
                .doesNotHaveDuplicates()
                .allMatch(id -> id.matches("[\\w-]{1,40}"))
                .isEqualTo(answered);
    }
}
