package dev.agentharness.llm;

import static dev.agentharness.llm.ReplyDraft.count;
import static dev.agentharness.llm.ReplyDraft.textOf;

import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads Chat Completions replies. A whole message is read as a stream of one chunk. */
final class ChatParser implements HttpChatModel.ReplyParser {
    private static final List<String> REASONING_FIELDS = List.of("reasoning_content", "reasoning");
    private static final List<String> DETAIL_TEXTS = List.of("text", "summary");

    /** An entry of {@code reasoning_details}, whose text may come in pieces. */
    private record Detail(ObjectNode fields, Map<String, StringBuilder> texts) {}

    private final ReplyDraft draft;
    private final ObjectNode state = Json.object();
    private final Map<String, StringBuilder> reasoning = new LinkedHashMap<>();
    private final List<Detail> details = new ArrayList<>();
    private final Map<Integer, ReplyDraft.Call> open = new HashMap<>();
    private boolean complete;
    private boolean sawChoice;
    private boolean refused;

    ChatParser(ReplyDraft draft) {
        this.draft = draft;
    }

    @Override
    public void whole(JsonNode body) throws IOException {
        chunk(body, "message");
        complete = true;
    }

    @Override
    public boolean event(String name, JsonNode data) throws IOException {
        if (name.equals("error")) {
            throw new Endpoint.ErrorInBody(data);
        }
        return chunk(data, "delta");
    }

    @Override
    public void done() {
        complete = true;
    }

    @Override
    public boolean isWhole() {
        return complete && draft.usage != null;
    }

    private boolean chunk(JsonNode chunk, String field) throws IOException {
        JsonNode choice = chunk.path("choices").path(0);
        if (chunk.hasNonNull("error")
                || choice.hasNonNull("error")
                || textOf(chunk.path("object")).equals("error")) {
            throw new Endpoint.ErrorInBody(choice.hasNonNull("error") ? choice : chunk);
        }
        usage(
                chunk.path("usage").isObject()
                        ? chunk.get("usage")
                        : chunk.path("x_groq").path("usage"));
        JsonNode message = choice.path(field);
        long before = draft.size();
        sawChoice |= message.isObject();
        content(message.path("content"));
        refused |= !textOf(message.path("refusal")).isEmpty();
        draft.text(textOf(message.path("refusal")));
        reasoning(message);
        for (JsonNode fragment : message.path("tool_calls")) {
            call(fragment, field.equals("message"));
        }
        return finishReason(textOf(choice.path("finish_reason"))) || draft.size() > before;
    }

    private void content(JsonNode content) throws IOException {
        if (content.isString()) {
            draft.text(content.stringValue());
        }
        for (JsonNode part : content.isArray() ? content : List.<JsonNode>of()) {
            if (textOf(part.path("type")).equals("text")) {
                draft.text(textOf(part.path("text")));
            }
            for (JsonNode thought : part.path(ChatEncoder.THINKING)) {
                remember(reasoning, ChatEncoder.THINKING, thought.path("text"));
            }
        }
    }

    private void reasoning(JsonNode message) throws IOException {
        for (String field : REASONING_FIELDS) {
            remember(reasoning, field, message.path(field));
        }
        if (message.path("extra_content").isObject()) {
            state.set("extra_content", message.get("extra_content"));
        }
        for (JsonNode piece : message.path("reasoning_details")) {
            if (piece instanceof ObjectNode fields) {
                detail(fields);
            }
        }
    }

    private void detail(ObjectNode piece) throws IOException {
        Detail last = details.isEmpty() ? null : details.get(details.size() - 1);
        if (last == null
                || piece.has("data")
                || !textOf(last.fields().path("signature")).isEmpty()
                || !last.fields().path("type").equals(piece.path("type"))
                || !last.fields().path("index").equals(piece.path("index"))) {
            draft.count(ReplyDraft.ITEM_BYTES);
            last = new Detail(Json.object(), new HashMap<>());
            details.add(last);
        }
        for (Map.Entry<String, JsonNode> field : piece.properties()) {
            if (DETAIL_TEXTS.contains(field.getKey()) && field.getValue().isString()) {
                remember(last.texts(), field.getKey(), field.getValue());
            } else if (textOf(last.fields().path(field.getKey())).isEmpty()
                    && !field.getValue().isNull()) {
                draft.count((long) field.getKey().length()
                        + textOf(field.getValue()).length());
                last.fields().set(field.getKey(), field.getValue());
            }
        }
    }

    private void remember(Map<String, StringBuilder> texts, String field, JsonNode piece) throws IOException {
        if (piece.isString()) {
            draft.append(texts.computeIfAbsent(field, name -> new StringBuilder()), piece.stringValue());
        }
    }

    /** Servers leave the index out or at 0, blank or repeat the id and the name, and interleave calls. */
    private void call(JsonNode fragment, boolean whole) throws IOException {
        String id = textOf(fragment.path("id"));
        String name = textOf(fragment.path("function").path("name"));
        String arguments = textOf(fragment.path("function").path("arguments"));
        int index = fragment.path("index").asInt(-1);
        ReplyDraft.Call call =
                index >= 0 || draft.calls.isEmpty() ? open.get(index) : draft.calls.get(draft.calls.size() - 1);
        if (whole || call == null || startsAnother(call, id, name, arguments)) {
            call = draft.newCall();
            open.put(index, call);
        }
        draft.count((call.id.isEmpty() ? id.length() : 0L) + (call.name.isEmpty() ? name.length() : 0));
        call.id = call.id.isEmpty() ? id : call.id;
        call.name = call.name.isEmpty() ? name : call.name;
        draft.append(call.arguments, arguments);
        if (fragment.path("extra_content").isObject()) {
            draft.count(fragment.get("extra_content").toString().length());
            state.withObjectProperty(ChatEncoder.CALL_EXTRAS)
                    .set(String.valueOf(draft.calls.lastIndexOf(call)), fragment.get("extra_content"));
        }
    }

    private static boolean startsAnother(ReplyDraft.Call open, String id, String name, String arguments) {
        if (name.isEmpty() || open.name.isEmpty()) {
            return false;
        }
        if (!name.equals(open.name) || (!id.isEmpty() && !open.id.isEmpty())) {
            return !name.equals(open.name) || !id.equals(open.id);
        }
        // A closing fragment may repeat the name and bring nothing; that must not become a second call.
        int length = open.arguments.length();
        return !arguments.isBlank()
                && length > 0
                && open.arguments.lastIndexOf("}") >= length - 3
                && ToolCall.isObject(open.arguments.toString());
    }

    private boolean finishReason(String reason) throws IOException {
        switch (reason) {
            case "" -> {
                return false;
            }
            case "length", "model_length", "max_tokens" -> draft.stopReason = StopReason.LENGTH;
            case "content_filter" -> refused = true;
            case "error", "insufficient_system_resource" ->
                throw new IOException("the server broke the reply off (" + reason + ")");
            default -> {}
        }
        boolean first = !complete;
        complete = true;
        return first;
    }

    /** The last report wins: some servers send a running total with every chunk. */
    private void usage(JsonNode usage) {
        if (usage.has("prompt_tokens") || usage.has("completion_tokens")) {
            JsonNode prompt = usage.path("prompt_tokens_details");
            draft.usage = new Usage(
                    count(usage.path("prompt_tokens")),
                    count(usage.path("completion_tokens")),
                    Math.max(count(prompt.path("cached_tokens")), count(usage.path("prompt_cache_hit_tokens"))),
                    count(prompt.path("cache_write_tokens")),
                    count(usage.path("completion_tokens_details").path("reasoning_tokens")));
            // Gemini leaves thinking out of the completion, and it shows in the total alone.
            draft.unlistedOutputTokens = Math.max(
                    0, count(usage.path("total_tokens")) - draft.usage.inputTokens() - draft.usage.outputTokens());
        }
    }

    @Override
    public void finish() throws IOException {
        if (!complete || !sawChoice) {
            throw new IOException(
                    sawChoice
                            ? "the stream ended before the reply did"
                            : "the reply had no message; check the base URL");
        }
        if (refused) {
            draft.stopReason = StopReason.REFUSED;
        }
        reasoning.forEach((field, text) -> state.put(field, text.toString()));
        for (Detail detail : details) {
            detail.texts().forEach((field, text) -> detail.fields().put(field, text.toString()));
            state.withArrayProperty("reasoning_details").add(detail.fields());
        }
        if (!details.isEmpty()) {
            // The details hold the same text, with the signatures that make it count.
            state.remove("reasoning");
        }
        draft.state = state;
    }
}
