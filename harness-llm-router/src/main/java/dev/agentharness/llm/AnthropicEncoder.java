package dev.agentharness.llm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Writes Messages requests. */
final class AnthropicEncoder {
    private static final int DEFAULT_OUTPUT_TOKENS = 8_192;
    private static final byte[] USER = "{\"role\":\"user\",\"content\":[".getBytes(UTF_8);
    private static final byte[] ASSISTANT = "{\"role\":\"assistant\",\"content\":[".getBytes(UTF_8);
    private static final byte[] END = "]}".getBytes(UTF_8);

    private static final Object END_OF_PREFIX = new Object();

    private final Endpoint endpoint;
    private final boolean streaming;
    private final boolean caching;
    private final boolean adaptiveThinking;
    private final int thinkingBudget;
    private final Object identity = new Object();

    AnthropicEncoder(
            Endpoint endpoint, boolean streaming, boolean caching, boolean adaptiveThinking, int thinkingBudget) {
        this.endpoint = endpoint;
        this.streaming = streaming;
        this.caching = caching;
        this.adaptiveThinking = adaptiveThinking;
        this.thinkingBudget = thinkingBudget;
    }

    byte[] encode(ChatRequest request, ModelSettings settings) {
        RequestBody body = new RequestBody();
        int cap = requireNonNullElse(settings.maxOutputTokens(), DEFAULT_OUTPUT_TOKENS + thinkingBudget);
        body.fields.put("model", endpoint.model).put("max_tokens", cap).put("stream", streaming);
        if (caching) {
            body.fields.putObject("cache_control").put("type", "ephemeral");
        }
        if (adaptiveThinking) {
            body.fields.putObject("thinking").put("type", "adaptive");
        } else if (thinkingBudget > 0 && thinkingBudget < cap && mayThink(request)) {
            body.fields.putObject("thinking").put("type", "enabled").put("budget_tokens", thinkingBudget);
        }
        // The scale ends at 1 here, and a request may have been written for one that ends at 2.
        body.putIfSet("temperature", settings.temperature() == null ? null : Math.min(1, settings.temperature()));
        body.putIfSet("top_p", settings.topP());
        body.putIfSet("stop_sequences", settings.stop());
        if (settings.reasoningEffort() != null) {
            body.fields.putObject("output_config").put("effort", settings.reasoningEffort());
        }
        tools(body, request, settings);
        int first = system(body, request);
        turns(body, request.messages().subList(first, request.messages().size()));
        return body.toBytes(endpoint.extraBody);
    }

    /** A budget is refused beside a forced call, and in a tool loop that did not begin with this model's thinking. */
    private boolean mayThink(ChatRequest request) {
        Message opening = null;
        for (Message message : request.messages()) {
            opening = message.role() == Message.Role.USER
                    ? null
                    : opening == null && message.role() == Message.Role.ASSISTANT ? message : opening;
        }
        return request.toolChoice().mode() != ToolChoice.Mode.REQUIRED
                && (opening == null
                        || opening.stateFor(endpoint.origin)
                                .path(0)
                                .path("type")
                                .asString("")
                                .endsWith("thinking"));
    }

    private void tools(RequestBody body, ChatRequest request, ModelSettings settings) {
        request.tools().forEach(tool -> body.add("tools", tool.encodings.get(identity, tool, AnthropicEncoder::tool)));
        ToolChoice choice = request.toolChoice();
        boolean oneAtATime =
                Boolean.FALSE.equals(settings.parallelToolCalls()) && choice.mode() != ToolChoice.Mode.NONE;
        if (request.tools().isEmpty() || (choice.mode() == ToolChoice.Mode.AUTO && !oneAtATime)) {
            return;
        }
        ObjectNode sent = body.fields.putObject("tool_choice");
        if (choice.tool() != null) {
            sent.put("type", "tool").put("name", WireNames.tool(choice.tool()));
        } else {
            sent.put(
                    "type",
                    choice.mode() == ToolChoice.Mode.REQUIRED
                            ? "any"
                            : choice.mode().name().toLowerCase(Locale.ROOT));
        }
        if (oneAtATime) {
            sent.put("disable_parallel_tool_use", true);
        }
    }

    private static byte[] tool(ToolSpec tool) {
        return RequestBody.bytes(Json.object()
                .put("name", WireNames.tool(tool.name()))
                .put("description", tool.description())
                .set("input_schema", Schemas.parameters(tool)));
    }

    /** Writes the leading system messages and the output format, and returns how many messages that took. */
    private int system(RequestBody body, ChatRequest request) {
        List<Message> system = new ArrayList<>(request.messages().stream()
                .takeWhile(message -> message.role() == Message.Role.SYSTEM)
                .toList());
        int count = system.size();
        JsonSchema schema = request.outputSchema();
        if (schema != null) {
            Schemas.strictForAnthropic(schema)
                    .ifPresentOrElse(
                            strict -> body.fields
                                    .withObjectProperty("output_config")
                                    .putObject("format")
                                    .put("type", "json_schema")
                                    .set("schema", strict),
                            () -> system.add(Message.system(Schemas.instruction(schema))));
        }
        system.removeIf(message -> message.text().isBlank());
        for (int i = 0; i < system.size(); i++) {
            // A second cache point, so that other runs share the tools and the system prompt.
            boolean marked = caching && i == system.size() - 1;
            Message message = system.get(i);
            body.add(
                    "system",
                    marked
                            ? message.encodings.get(END_OF_PREFIX, message, AnthropicEncoder::markedText)
                            : blocksOf(message));
        }
        return count;
    }

    private static byte[] markedText(Message message) {
        return RequestBody.bytes(Json.object()
                .put("type", "text")
                .put("text", message.text())
                .set("cache_control", Json.object().put("type", "ephemeral")));
    }

    /** Neighbours of one side merge, so that all of a turn's results are in one message. Empty turns are refused, and left out. */
    private void turns(RequestBody body, List<Message> messages) {
        List<byte[]> blocks = new ArrayList<>();
        boolean assistant = false;
        for (Message message : messages) {
            byte[] own = blocksOf(message);
            if (own.length > 0 && assistant != (message.role() == Message.Role.ASSISTANT)) {
                closeTurn(body, blocks, assistant);
                assistant = !assistant;
            }
            RequestBody.addItem(blocks, own);
        }
        closeTurn(body, blocks, assistant);
    }

    private static void closeTurn(RequestBody body, List<byte[]> blocks, boolean assistant) {
        if (!blocks.isEmpty()) {
            blocks.add(0, assistant ? ASSISTANT : USER);
            blocks.add(END);
            body.add("messages", RequestBody.concat(blocks));
            blocks.clear();
        }
    }

    private byte[] blocksOf(Message message) {
        return message.encodings.get(identity, message, this::blocks);
    }

    private byte[] blocks(Message message) {
        ArrayNode blocks = JsonNodeFactory.instance.arrayNode();
        switch (message.role()) {
            case ASSISTANT ->
                Outline.fill(
                        message,
                        endpoint.origin,
                        blocks::add,
                        (block, text) -> part(blocks, Part.text(text)),
                        (block, call) -> blocks.add(block.put("type", "tool_use")
                                .put("id", WireNames.callId(call.id()))
                                .put("name", WireNames.tool(call.name()))
                                .set("input", Json.mapper().readTree(call.replayableArguments()))));
            case TOOL -> {
                ObjectNode result = blocks.addObject()
                        .put("type", "tool_result")
                        .put("tool_use_id", WireNames.callId(message.callId()))
                        .put("is_error", message.isError());
                ArrayNode content = result.putArray("content");
                message.parts().forEach(part -> part(content, part));
                if (content.isEmpty()) {
                    result.put("content", message.isError() ? "Error" : "");
                }
            }
            case SYSTEM, USER -> message.parts().forEach(part -> part(blocks, part));
        }
        return RequestBody.items(blocks);
    }

    private static void part(ArrayNode blocks, Part part) {
        if (part instanceof Part.Text text && !text.text().isBlank()) {
            blocks.addObject().put("type", "text").put("text", text.text());
        } else if (part instanceof Part.Image image) {
            source(blocks.addObject().put("type", "image").putObject("source"), image.url());
        } else if (part instanceof Part.Pdf pdf) {
            source(blocks.addObject().put("type", "document").putObject("source"), pdf.url());
        }
    }

    private static void source(ObjectNode source, String url) {
        int marker = url.startsWith("data:") ? url.indexOf(";base64,") : -1;
        if (marker < 0) {
            source.put("type", "url").put("url", url);
        } else {
            source.put("type", "base64")
                    .put("media_type", url.substring("data:".length(), marker))
                    .put("data", url.substring(marker + ";base64,".length()));
        }
    }
}
