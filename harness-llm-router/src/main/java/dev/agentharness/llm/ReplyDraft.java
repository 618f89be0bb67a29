package dev.agentharness.llm;

import dev.agentharness.core.Spend;
import dev.agentharness.llm.http.BodyReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A reply while it arrives, in no provider's form. It counts what it holds against the limit. */
final class ReplyDraft {
    /** What a call or a block costs against the limit even when it is empty. */
    static final int ITEM_BYTES = 64;

    /** A tool call while it arrives. */
    static final class Call {
        String id = "";
        String name = "";
        final StringBuilder arguments = new StringBuilder();

        /** Whether the protocol itself said that the arguments are not whole. */
        boolean incomplete;
    }

    final List<Call> calls = new ArrayList<>();
    StopReason stopReason = StopReason.COMPLETE;

    @Nullable
    Usage usage;

    @Nullable
    JsonNode state;

    /** Tokens that are billed as output although the usage does not list them there. */
    long unlistedOutputTokens;

    private final CallContext context;
    private final StringBuilder text = new StringBuilder();
    private long size;
    private boolean begun;

    ReplyDraft(CallContext context) {
        this.context = context;
    }

    void text(String delta) throws IOException {
        if (!delta.isEmpty()) {
            append(text, delta);
            context.text(delta);
        }
    }

    /** For a protocol that repeats the whole text at the end, which then has the last word. */
    void wholeText(String whole) throws IOException {
        if (!whole.startsWith(text.toString())) {
            text.setLength(0);
            context.reset();
        }
        text(whole.substring(text.length()));
    }

    String text() {
        return text.toString();
    }

    long size() {
        return size;
    }

    Call newCall() throws IOException {
        count(ITEM_BYTES);
        Call call = new Call();
        calls.add(call);
        return call;
    }

    void append(StringBuilder to, String piece) throws IOException {
        count(piece.length());
        to.append(piece);
    }

    /** Counts something that the model produced. */
    void count(long bytes) throws IOException {
        if (bytes > 0) {
            begun();
        }
        hold(bytes);
    }

    void hold(long bytes) throws IOException {
        size += bytes;
        checkSize(size);
    }

    void checkSize(long bytes) throws IOException {
        if (bytes > context.maxReplyBytes()) {
            throw new BodyReader.TooLarge(context.maxReplyBytes());
        }
    }

    void begun() {
        if (!begun) {
            begun = true;
            context.begun();
        }
    }

    /** Text as it is, and anything else, such as arguments that came as an object, as JSON. */
    static String textOf(JsonNode node) {
        return node.isString() ? node.stringValue() : node.isNull() || node.isMissingNode() ? "" : node.toString();
    }

    static long count(JsonNode number) {
        return Math.max(0, Math.min(number.asLong(0), Integer.MAX_VALUE));
    }

    ChatReply toReply(ChatRequest request, String origin, String model) throws IOException {
        List<ToolCall> made = new ArrayList<>(calls.size());
        // Calls that precede a refusal are part of what was refused.
        if (stopReason != StopReason.REFUSED && !calls.isEmpty()) {
            Set<String> ids = WireNames.callIdsIn(request.messages());
            for (Call call : calls) {
                if (!call.name.isEmpty()) {
                    made.add(finish(call, request, ids));
                } else if (stopReason != StopReason.LENGTH) {
                    throw new IOException("a tool call had no name");
                }
            }
        }
        // Finish reasons are not to be trusted about tool use, in either direction.
        StopReason reason = stopReason != StopReason.COMPLETE || made.isEmpty() ? stopReason : StopReason.TOOL_CALLS;
        Message.ProviderState kept =
                state == null || state.isEmpty() ? null : new Message.ProviderState(origin, state.toString());
        ChatReply reply = ChatReply.of(
                new Message(Message.Role.ASSISTANT, Message.parts(text()), made, null, false, kept),
                reason,
                usage,
                model);
        return unlistedOutputTokens == 0
                ? reply
                : reply.with(List.of(), reply.spend().plus(new Spend(0, 0, unlistedOutputTokens, BigDecimal.ZERO, 0)));
    }

    private ToolCall finish(Call call, ChatRequest request, Set<String> ids) {
        String arguments = call.arguments.toString();
        boolean blank = arguments.isBlank() || arguments.strip().equals("null");
        boolean cutOff =
                call.incomplete || (stopReason == StopReason.LENGTH && (blank || !ToolCall.isObject(arguments)));
        return new ToolCall(
                WireNames.uniqueId(call.id, ids),
                WireNames.toolFor(call.name, request.tools()),
                blank ? "{}" : arguments,
                cutOff);
    }
}
