package dev.agentharness.loop;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.agentharness.core.Conversation;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** An agent's messages as the turns of a {@link Conversation}. */
final class ChatLog {
    /** {@code replaces} says that the history was compacted, and that these messages stand for all that came before too. */
    record Content(
            List<Message> messages,
            boolean replaces,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String speaker) {
        List<Message> after(List<Message> earlier) {
            return replaces
                    ? messages
                    : Stream.concat(earlier.stream(), messages.stream()).toList();
        }

        Content then(Content next, String by) {
            return new Content(next.after(messages), replaces || next.replaces, by);
        }
    }

    private static final JsonType<Content> CONTENT = JsonType.of(Content.class);

    private ChatLog() {}

    static Content of(Transcript transcript) {
        return new Content(transcript.unsaved(), transcript.wasCompacted(), null);
    }

    static JsonNode write(Content content) {
        return CONTENT.toTree(content);
    }

    /** Which agent of a {@link Handover} answered last. */
    static Optional<String> lastSpeaker(List<Conversation.Turn> turns) {
        return turns.stream()
                .flatMap(turn -> turn.content().stream())
                .flatMap(content -> content.path("speaker").stringValueOpt().stream())
                .reduce((earlier, later) -> later);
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
