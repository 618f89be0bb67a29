package dev.agentharness.llm;

import static dev.agentharness.llm.ReplyDraft.count;
import static dev.agentharness.llm.ReplyDraft.textOf;

import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Reads Responses replies. Deltas only feed listeners: the reply is made from the finished items. */
final class ResponsesParser implements HttpChatModel.ReplyParser {
    private final ReplyDraft draft;
    private final List<JsonNode> doneItems = new ArrayList<>();
    private @Nullable JsonNode response;
    private int addedCalls;
    private long held;

    ResponsesParser(ReplyDraft draft) {
        this.draft = draft;
    }

    @Override
    public void whole(JsonNode body) throws IOException {
        if (body.hasNonNull("error") || textOf(body.path("status")).equals("failed")) {
            throw new Endpoint.ErrorInBody(
                    body.hasNonNull("error")
                            ? Json.object().set("error", body.get("error"))
                            : Json.object().put("message", "the response failed"));
        }
        response = body;
    }

    @Override
    public boolean event(String name, JsonNode data) throws IOException {
        String type = data.has("type") ? textOf(data.get("type")) : name;
        if (type.equals("error") || data.hasNonNull("error")) {
            throw new Endpoint.ErrorInBody(data);
        }
        switch (type) {
            case "response.output_text.delta", "response.refusal.delta" -> draft.text(textOf(data.path("delta")));
            case "response.output_item.added" -> addedCalls += isCall(data.path("item")) ? 1 : 0;
            case "response.output_item.done" -> {
                held += ReplyDraft.ITEM_BYTES + data.path("item").toString().length();
                draft.checkSize(held);
                doneItems.add(data.path("item"));
            }
            case "response.completed", "response.incomplete" -> whole(data.path("response"));
            case "response.failed" ->
                whole(Json.object()
                        .put("status", "failed")
                        .set("error", data.path("response").get("error")));
            default -> {
                if (type.endsWith(".delta")) {
                    draft.begun();
                }
            }
        }
        return type.startsWith("response.") && !type.equals("response.in_progress");
    }

    @Override
    public boolean isOver() {
        return response != null;
    }

    @Override
    public void finish() throws IOException {
        if (response == null) {
            throw new IOException("the stream ended before the reply did");
        }
        String status = textOf(response.path("status"));
        if ((!response.path("output").isArray() && doneItems.isEmpty())
                || List.of("queued", "in_progress", "cancelled").contains(status)) {
            throw new IOException("the reply had no finished output; check the base URL");
        }
        if (status.equals("incomplete")) {
            draft.stopReason = textOf(response.at("/incomplete_details/reason")).equals("content_filter")
                    ? StopReason.REFUSED
                    : StopReason.LENGTH;
        }
        // Some servers leave the closing event's output empty.
        read(doneItems.size() >= response.path("output").size() ? doneItems : response.get("output"));
        if (draft.calls.size() < addedCalls && draft.stopReason == StopReason.COMPLETE) {
            throw new IOException("a tool call was begun and never finished");
        }
        JsonNode usage = response.path("usage");
        if (usage.isObject()) {
            draft.usage = new Usage(
                    count(usage.path("input_tokens")),
                    count(usage.path("output_tokens")),
                    count(usage.at("/input_tokens_details/cached_tokens")),
                    count(usage.at("/input_tokens_details/cache_write_tokens")),
                    count(usage.at("/output_tokens_details/reasoning_tokens")));
        }
    }

    private void read(Iterable<JsonNode> items) throws IOException {
        StringBuilder text = new StringBuilder();
        ArrayNode outline = JsonNodeFactory.instance.arrayNode();
        List<JsonNode> reasoning = new ArrayList<>();
        boolean withIds = false;
        boolean sawMessage = false;
        for (JsonNode item : items) {
            String type = textOf(item.path("type"));
            if (type.equals("reasoning")
                    && (item.hasNonNull("encrypted_content")
                            || !item.path("content").isEmpty())) {
                // Without its content an item cannot be replayed, since nothing is stored at the provider.
                ObjectNode kept = ((ObjectNode) item)
                        .retain("type", "id", "summary", "encrypted_content", "content")
                        .removeNulls();
                kept.withArrayProperty("summary");
                reasoning.add(kept);
            } else if (type.equals("message") || isCall(item)) {
                // Reasoning is refused without the item that followed it, and an item's id without its reasoning.
                withIds |= !reasoning.isEmpty();
                outline.addAll(reasoning);
                reasoning.clear();
                sawMessage |= !isCall(item);
                ObjectNode piece = isCall(item) ? call(item) : message(item, text);
                outline.add(withIds && item.hasNonNull("id") ? piece.set("id", item.get("id")) : piece);
            }
        }
        if (sawMessage) {
            draft.wholeText(text.toString());
        }
        if (withIds || outline.findValue("phase") != null) {
            draft.state = outline;
        }
    }

    private ObjectNode call(JsonNode item) throws IOException {
        ReplyDraft.Call call = draft.newCall();
        call.id = textOf(item.path("call_id"));
        call.name = textOf(item.path("name"));
        call.incomplete = textOf(item.path("status")).equals("incomplete");
        draft.append(call.arguments, textOf(item.path("arguments")));
        return Outline.call();
    }

    private ObjectNode message(JsonNode item, StringBuilder text) {
        int before = text.length();
        for (JsonNode part : item.path("content")) {
            if (textOf(part.path("type")).equals("refusal")) {
                draft.stopReason = StopReason.REFUSED;
            }
            text.append(textOf(part.path("text"))).append(textOf(part.path("refusal")));
        }
        ObjectNode piece = Outline.text(text.length() - before);
        return item.hasNonNull("phase") ? piece.set("phase", item.get("phase")) : piece;
    }

    private static boolean isCall(JsonNode item) {
        return textOf(item.path("type")).equals("function_call");
    }
}
