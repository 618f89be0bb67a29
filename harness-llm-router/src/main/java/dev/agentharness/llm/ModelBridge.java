package dev.agentharness.llm;

import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.store.Hashes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** For a {@link ChatModel} over another library's client: the rules for names, schemas and replies that the built-in models keep. */
public final class ModelBridge {
    private final String name;
    private final String origin;

    /**
     * Makes the bridge of one model.
     *
     * @param name the model's name in replies
     * @param client tells this model from others of that name; reasoning state returns only to the same pair
     */
    public ModelBridge(String name, String client) {
        this.name = name;
        this.origin = Hashes.of(client + " " + name).substring(0, 12);
    }

    /** A tool's name as providers accept it. {@link #reply} restores it. */
    public static String toolName(String name) {
        return WireNames.tool(name);
    }

    /** A call's id as providers accept it. */
    public static String callId(String id) {
        return WireNames.callId(id);
    }

    /** An earlier call as providers accept it in a history. */
    public static ToolCall replayable(ToolCall call) {
        return ToolCall.of(callId(call.id()), toolName(call.name()), call.replayableArguments());
    }

    /** The schema in a form that providers can enforce, if it has one. */
    public static Optional<JsonSchema> strict(JsonSchema schema) {
        return Schemas.strictForAny(schema).map(JsonSchema::of);
    }

    /** The messages with the schema in their system prompt, for a model that cannot enforce it. */
    public static List<Message> askingFor(JsonSchema schema, List<Message> messages) {
        // One system message, because some chat templates refuse a second.
        List<Message> all = new ArrayList<>(messages);
        String own = !all.isEmpty() && all.get(0).role() == Message.Role.SYSTEM
                ? all.remove(0).text() + "\n\n"
                : "";
        all.add(0, Message.system(own + Schemas.instruction(schema)));
        return all;
    }

    /** The state that this model gave {@link #reply} with the message; a missing node for any other message. */
    public JsonNode stateOf(Message message) {
        return message.stateFor(origin);
    }

    /**
     * Makes a reply of what the client returned: names are restored, ids made unique, and cut-off calls marked.
     * Nothing is streamed to the context, which only gives the limit on size.
     */
    public ChatReply reply(
            ChatRequest request,
            CallContext context,
            Message said,
            StopReason reason,
            @Nullable Usage usage,
            JsonNode state) {
        ReplyDraft draft = new ReplyDraft(new CallContext() {
            @Override
            public int maxReplyBytes() {
                return context.maxReplyBytes();
            }
        });
        draft.stopReason = reason == StopReason.TOOL_CALLS ? StopReason.COMPLETE : reason;
        draft.usage = usage;
        draft.state = state;
        try {
            draft.text(said.text());
            draft.hold(state.toString().length());
            for (ToolCall call : said.calls()) {
                ReplyDraft.Call made = draft.newCall();
                made.id = call.id();
                made.name = call.name();
                draft.append(made.arguments, call.arguments());
            }
            return draft.toReply(request, origin, name);
        } catch (IOException e) {
            throw unsuited(String.valueOf(e.getMessage()));
        }
    }

    /** This model cannot serve this one request, which says nothing of its health. The reason must hold no secret. */
    public ModelException unsuited(String reason) {
        return ModelException.ofRequest(ModelException.Kind.FALLBACK, name + ": " + reason);
    }
}
