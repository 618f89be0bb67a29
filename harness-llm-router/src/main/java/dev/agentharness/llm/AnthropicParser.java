package dev.agentharness.llm;

import static dev.agentharness.llm.ReplyDraft.textOf;

import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Reads Messages replies. A whole message is read as a stream whose blocks arrive complete. */
final class AnthropicParser implements HttpChatModel.ReplyParser {
    /** A content block: how it began, and the text that deltas have added to each of its fields. */
    private static final class Block {
        final ObjectNode start;
        final String type;
        final Map<String, StringBuilder> added = new HashMap<>();
        int textLength;
        boolean stopped;

        Block(ObjectNode start) {
            this.start = start;
            this.type = textOf(start.path("type"));
        }
    }

    private static final String INPUT = "partial_json";
    private static final List<String> DELTA_FIELDS = List.of("thinking", "signature", INPUT);

    private final ReplyDraft draft;
    private final Map<Integer, Block> blocks = new LinkedHashMap<>();
    private final Map<String, Long> usage = new HashMap<>();
    private String stopReason = "";
    private boolean started;
    private boolean over;

    AnthropicParser(ReplyDraft draft) {
        this.draft = draft;
    }

    @Override
    public void whole(JsonNode body) throws IOException {
        if (body.hasNonNull("error")) {
            throw new Endpoint.ErrorInBody(body);
        }
        started = body.path("content").isArray();
        over = true;
        stopReason = textOf(body.path("stop_reason"));
        usage(body.path("usage"));
        for (JsonNode block : body.path("content")) {
            // Cut off by the cap, a last call still comes as a valid object, with arguments missing.
            begin(blocks.size(), block).stopped =
                    !isCutOff() || blocks.size() < body.get("content").size();
        }
    }

    @Override
    public boolean event(String name, JsonNode data) throws IOException {
        String type = data.has("type") ? textOf(data.get("type")) : name;
        if (type.equals("error") || data.hasNonNull("error")) {
            throw new Endpoint.ErrorInBody(data);
        }
        switch (type) {
            case "message_start" -> {
                started = true;
                usage(data.path("message").path("usage"));
            }
            case "content_block_start" -> begin(data.path("index").asInt(blocks.size()), data.path("content_block"));
            case "content_block_delta" -> add(block(data), data.path("delta"));
            case "content_block_stop" -> block(data).stopped = true;
            case "message_delta" -> {
                stopReason = data.path("delta").hasNonNull("stop_reason")
                        ? textOf(data.at("/delta/stop_reason"))
                        : stopReason;
                usage(data.path("usage"));
            }
            case "message_stop" -> over = true;
            default -> {
                return false;
            }
        }
        return true;
    }

    private Block begin(int index, JsonNode start) throws IOException {
        if (!(start instanceof ObjectNode fields) || blocks.containsKey(index)) {
            throw new IOException("a content block was malformed");
        }
        Block block = new Block(fields);
        blocks.put(index, block);
        draft.hold(ReplyDraft.ITEM_BYTES
                + (block.type.equals("text") ? 0L : fields.toString().length()));
        add(block, Json.object().set("text", fields.remove("text")));
        return block;
    }

    private Block block(JsonNode event) throws IOException {
        Block block = blocks.get(event.path("index").asInt(blocks.size() - 1));
        if (block == null) {
            throw new IOException("a delta came for a content block that was never begun");
        }
        return block;
    }

    private void add(Block block, JsonNode delta) throws IOException {
        if (block.type.equals("text")) {
            String text = textOf(delta.path("text"));
            block.textLength += text.length();
            draft.text(text);
            return;
        }
        for (String field : DELTA_FIELDS) {
            if (delta.has(field)) {
                draft.append(block.added.computeIfAbsent(field, key -> new StringBuilder()), textOf(delta.get(field)));
            }
        }
    }

    /** Counts are running totals: each that is given replaces the one before. */
    private void usage(JsonNode report) {
        for (String pointer : List.of(
                "/input_tokens",
                "/output_tokens",
                "/cache_read_input_tokens",
                "/cache_creation_input_tokens",
                "/output_tokens_details/thinking_tokens")) {
            if (report.at(pointer).isNumber()) {
                usage.put(pointer, ReplyDraft.count(report.at(pointer)));
            }
        }
    }

    @Override
    public boolean isOver() {
        return over;
    }

    @Override
    public boolean isWhole() {
        return !stopReason.isEmpty();
    }

    private boolean isCutOff() {
        return stopReason.equals("max_tokens") || stopReason.equals("model_context_window_exceeded");
    }

    @Override
    public void finish() throws IOException {
        if (!started || (!over && stopReason.isEmpty())) {
            throw new IOException(
                    started ? "the stream ended before the reply did" : "the reply had no message; check the base URL");
        }
        if (!usage.isEmpty()) {
            long read = tokens("/cache_read_input_tokens");
            long written = tokens("/cache_creation_input_tokens");
            draft.usage = new Usage(
                    tokens("/input_tokens") + read + written,
                    tokens("/output_tokens"),
                    read,
                    written,
                    tokens("/output_tokens_details/thinking_tokens"));
        }
        if (stopReason.equals("refusal")) {
            draft.stopReason = StopReason.REFUSED;
            draft.wholeText("");
            return;
        }
        draft.stopReason = isCutOff()
                ? StopReason.LENGTH
                : stopReason.equals("pause_turn") ? StopReason.PAUSED : StopReason.COMPLETE;
        ArrayNode outline = JsonNodeFactory.instance.arrayNode();
        for (Block block : blocks.values()) {
            outline.add(
                    block.type.equals("text")
                            ? Outline.text(block.textLength)
                            : block.type.equals("tool_use") ? call(block) : own(block));
        }
        // Thinking that was cut off has no signature, and would be refused.
        outline.removeIf(piece -> textOf(piece.path("type")).equals("thinking")
                && isCutOff()
                && textOf(piece.path("signature")).isEmpty());
        if (!outline.valueStream().allMatch(Outline::isPlaceholder)) {
            draft.state = outline;
        }
    }

    private long tokens(String pointer) {
        return usage.getOrDefault(pointer, 0L);
    }

    private ObjectNode call(Block block) throws IOException {
        ReplyDraft.Call call = draft.newCall();
        call.id = textOf(block.start.path("id"));
        call.name = textOf(block.start.path("name"));
        // A stream's block starts with an empty placeholder for its input.
        StringBuilder streamed = block.added.get(INPUT);
        JsonNode given = block.start.path("input");
        call.arguments.append(
                streamed != null && !streamed.isEmpty() ? streamed : given.isEmpty() ? "" : given.toString());
        call.incomplete = !block.stopped && (streamed == null || !ToolCall.isObject(streamed.toString()));
        return Outline.call();
    }

    /** Thinking, and blocks of the server's own tools, which go back as they came. */
    private static ObjectNode own(Block block) {
        block.added.forEach((field, text) -> {
            if (!field.equals(INPUT)) {
                block.start.put(field, textOf(block.start.path(field)) + text);
            } else if (ToolCall.isObject(text.toString())) {
                block.start.set("input", Json.mapper().readTree(text.toString()));
            }
        });
        return block.start;
    }
}
