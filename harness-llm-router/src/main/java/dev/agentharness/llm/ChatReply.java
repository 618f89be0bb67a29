package dev.agentharness.llm;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.agentharness.core.Spend;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A model's whole answer.
 *
 * @param usage null if the server did not report it
 * @param model the name of the model that served it
 * @param attempts what a router tried first
 * @param spend the tokens and cost of the call, and of any that it raced
 */
public record ChatReply(
        Message message,
        StopReason stopReason,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Usage usage,
        String model,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<ModelAttempt> attempts,
        Spend spend) {
    public ChatReply {
        attempts = List.copyOf(requireNonNullElse(attempts, List.of()));
    }

    /** A reply of unknown cost, for those who implement {@link ChatModel}. */
    public static ChatReply of(Message message, StopReason stopReason, @Nullable Usage usage, String model) {
        Usage counted = requireNonNullElse(usage, Usage.NONE);
        return new ChatReply(
                message,
                stopReason,
                usage,
                model,
                List.of(),
                Spend.ofCall(counted.inputTokens(), counted.outputTokens(), null));
    }

    ChatReply with(List<ModelAttempt> tried, Spend spent) {
        return new ChatReply(message, stopReason, usage, model, tried, spent);
    }

    public String text() {
        return message.text();
    }

    public List<ToolCall> calls() {
        return message.calls();
    }
}
