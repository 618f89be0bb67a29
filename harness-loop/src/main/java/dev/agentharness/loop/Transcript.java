package dev.agentharness.loop;

import dev.agentharness.core.error.RefusedException;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.Part;
import dev.agentharness.llm.ToolCall;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The history that a model is sent. It only grows, except in compaction, which never parts a call from its result. */
final class Transcript {
    private static final int WORTH_TRIMMING = 200;
    private static final double MAX_CORRECTION = 4;
    private static final Pattern READ_ON = Pattern.compile("Use read_result with the id \"[^\n]*]\\z");

    private final List<Message> system;
    private final Message goal;
    private final ContextPolicy policy;
    private final List<Message> messages = new ArrayList<>();
    private final Deque<ToolCall> open = new ArrayDeque<>();

    /** Results that are not shown whole, by the id of their call. */
    private final Map<String, String> stored = new ConcurrentHashMap<>();

    private int goalAt;
    private long tokens;
    private long charsInTurn;
    private double correction = 1;
    private boolean compacted;

    Transcript(List<Message> system, List<Message> earlier, Message goal, ContextPolicy policy) {
        this.system = system;
        this.goal = goal;
        this.policy = policy;
        system.forEach(this::append);
        earlier.forEach(this::append);
        goalAt = messages.size();
        append(goal);
    }

    static Message withText(Message user, String text) {
        return Message.user(
                text,
                user.parts().stream()
                        .filter(part -> !(part instanceof Part.Text))
                        .toArray(Part[]::new));
    }

    List<Message> messages() {
        return messages;
    }

    void add(Message message) {
        answerOpenCalls();
        append(message);
    }

    private void append(Message message) {
        messages.add(message);
        tokens += message.estimatedTokens();
    }

    void addReply(ChatReply reply, long toolTokens) {
        if (reply.usage() != null) {
            // Four characters to a token is too hopeful for many languages, and the server knows better.
            correction =
                    Math.max(1, Math.min(MAX_CORRECTION, (double) reply.usage().inputTokens() / (tokens + toolTokens)));
        }
        append(reply.message());
        open.addAll(reply.calls());
        charsInTurn = 0;
    }

    /** {@code paged} is false for what is a page already. */
    void addResult(ToolCall call, String text, boolean success, boolean paged) {
        open.remove(call);
        // Some models use an id again once its first call has left the history.
        stored.remove(call.id());
        String shown = text;
        if (paged && text.length() > policy.pageChars()) {
            stored.put(call.id(), text);
            shown = page(call.id(), 1);
        }
        Message result = success ? Message.toolResult(call, shown) : Message.toolError(call, shown);
        // Compaction leaves the latest turn alone, so its results together get half of the window at most.
        boolean fits = charsInTurn == 0 || charsInTurn + shown.length() <= 2L * policy.windowTokens();
        charsInTurn += shown.length();
        append(fits || !policy.upkeep() || !isWorthTrimming(result) ? result : trimmed(result));
    }

    void answerOpenCalls() {
        while (!open.isEmpty()) {
            addResult(open.element(), "This call was not made.", false, false);
        }
    }

    /** So that a conversation remembers the answer as the user got it. */
    void endWith(String answer) {
        Message last = messages.get(messages.size() - 1);
        if (last.role() != Message.Role.ASSISTANT) {
            add(Message.assistant(answer));
        } else if (!last.text().equals(answer)) {
            messages.set(messages.size() - 1, Message.assistant(answer));
        }
    }

    boolean hasStoredResults() {
        return !stored.isEmpty();
    }

    boolean hasCalls() {
        return messages.stream().anyMatch(message -> !message.calls().isEmpty());
    }

    String page(String id, int number) {
        String text = stored.get(id);
        int pages = text == null ? 0 : (text.length() - 1) / policy.pageChars() + 1;
        if (text == null || number > pages) {
            throw new RefusedException(
                    text == null
                            ? "No result \"" + id + "\" is kept any more."
                            : "That result has " + pages + " pages.");
        }
        return text.substring(boundary(text, number - 1), boundary(text, number)) + "\n[Page " + number + " of " + pages
                + ". Use read_result with the id \"" + id + "\" for another.]";
    }

    private int boundary(String text, int pages) {
        int at = (int) Math.min(text.length(), (long) pages * policy.pageChars());
        return at > 0 && at < text.length() && Character.isLowSurrogate(text.charAt(at)) ? at - 1 : at;
    }

    long tokensWith(long toolTokens) {
        return (long) ((tokens + toolTokens) * correction);
    }

    /** Where the turn that holds the n-th latest result begins; never inside a turn, and never before the goal. */
    int startOfLatest(int results) {
        int at = messages.size();
        for (int seen = 0;
                at > goalAt + 1 && (seen < results || messages.get(at).role() == Message.Role.TOOL); ) {
            seen += messages.get(--at).role() == Message.Role.TOOL ? 1 : 0;
        }
        return at;
    }

    boolean canShrink() {
        return hasOlderThan(startOfLatest(1));
    }

    boolean hasOlderThan(int position) {
        return position > system.size() + 1;
    }

    /** What trimming up to there would save. */
    long trimmable(int position) {
        return (long) (correction
                * messages.subList(0, position).stream()
                        .filter(Transcript::isWorthTrimming)
                        .mapToLong(message -> message.estimatedTokens() - WORTH_TRIMMING / 8)
                        .sum());
    }

    private static boolean isWorthTrimming(Message message) {
        return message.role() == Message.Role.TOOL && message.text().length() > WORTH_TRIMMING;
    }

    List<Message> before(int position) {
        return List.copyOf(messages.subList(system.size(), clamp(position)));
    }

    /** Takes results out, or with a summary everything, up to a position. The system prompt and the goal stay. */
    void compact(int position, @Nullable String summary) {
        List<Message> old = messages.subList(system.size(), clamp(position));
        if (summary == null) {
            old.replaceAll(message -> isWorthTrimming(message) ? trimmed(message) : message);
        } else {
            old.clear();
            old.add(withText(goal, "A summary of what came before:\n" + summary + "\n\nThe request:\n" + goal.text()));
            goalAt = system.size();
        }
        compacted = true;
        tokens = messages.stream().mapToLong(Message::estimatedTokens).sum();
    }

    /** Positions are recorded from the goal, which is the same on replay even if the earlier turns have been deleted. */
    int fromGoal(int position) {
        return position - goalAt;
    }

    int position(int fromGoal) {
        return goalAt + fromGoal;
    }

    private int clamp(int position) {
        return Math.min(position, messages.size());
    }

    private Message trimmed(Message result) {
        stored.putIfAbsent(result.callId(), result.text());
        return resultWith(
                result, "[Trimmed. Use read_result with the id \"" + result.callId() + "\" to see it again.]");
    }

    private static Message resultWith(Message result, String text) {
        ToolCall call = ToolCall.of(result.callId(), "", "");
        return result.isError() ? Message.toolError(call, text) : Message.toolResult(call, text);
    }

    boolean wasCompacted() {
        return compacted;
    }

    /** What a conversation does not have yet. Stored results end with the run, so nothing may point to them. */
    List<Message> unsaved() {
        return messages.subList(compacted ? system.size() : goalAt, messages.size()).stream()
                .map(message -> message.role() == Message.Role.TOOL
                                && READ_ON.matcher(message.text()).find()
                        ? resultWith(
                                message, READ_ON.matcher(message.text()).replaceFirst("The rest is no longer kept.]"))
                        : message)
                .toList();
    }
}
