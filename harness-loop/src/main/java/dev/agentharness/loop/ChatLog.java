package dev.agentharness.loop;

import dev.agentharness.core.Conversation;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** An agent's messages as the turns of a {@link Conversation}. */
final class ChatLog {
    /** {@code replaces} says that the history was compacted, and that these messages stand for all that came before too. */
    record Content(List<Message> messages, boolean replaces) {}

    private static final JsonType<Content> CONTENT = JsonType.of(Content.class);

    private ChatLog() {}

    static JsonNode write(Transcript transcript) {
        return CONTENT.toTree(new Content(transcript.unsaved(), transcript.wasCompacted()));
    }

    /** {@code showCancelledInput} is false where guards might have blocked or rewritten it. */
    static List<Message> read(List<Conversation.Turn> turns, boolean showCancelledInput) {
        List<Message> messages = new ArrayList<>();
        for (Conversation.Turn turn : turns) {
            Content content = turn.content().map(CONTENT::fromTree).orElse(null);
            if (content != null && content.replaces()) {
                messages.clear();
            }
            if (content != null) {
                messages.addAll(content.messages());
            } else if (turn.cancelled()) {
                messages.add(
                        showCancelledInput ? input(turn.input()) : Message.user("(A request that was not completed.)"));
                messages.add(Message.assistant("(This turn was stopped before I answered.)"
                        + turn.writes().stream().map(ChatLog::describe).collect(Collectors.joining())));
            }
        }
        return messages;
    }

    private static Message input(JsonNode input) {
        return input.has("role") ? JsonType.of(Message.class).fromTree(input) : Message.user(Observation.textOf(input));
    }

    private static String describe(Conversation.Written write) {
        return "\nI had called " + write.label().replaceFirst("^skill:", "") + " with " + brief(write.arguments())
                + write.result()
                        .filter(result -> !result.isNull())
                        .map(result -> ", and it was done: " + brief(result.path("value")))
                        .orElse(", and it may have been done.");
    }

    /** One large value must not crowd the other writes out of the window. */
    private static String brief(JsonNode value) {
        return Compaction.excerpt(value.toString(), 500);
    }
}
