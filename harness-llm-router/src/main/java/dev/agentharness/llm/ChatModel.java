package dev.agentharness.llm;

import java.util.concurrent.CancellationException;

/** Something that answers a conversation: a provider's model, or a router over several. Must be thread-safe. */
@FunctionalInterface
public interface ChatModel {
    /**
     * Blocks until the reply is complete. Streamed text goes to {@code context} on the way.
     *
     * @throws ModelException saying whether to retry, fall back, shrink the request or give up
     * @throws CancellationException if the call was cancelled or the thread interrupted
     */
    ChatReply chat(ChatRequest request, CallContext context);

    default ChatReply chat(ChatRequest request) {
        return chat(request, CallContext.NONE);
    }

    default ChatReply chat(String question) {
        return chat(ChatRequest.of(Message.user(question)));
    }

    /** How replies, errors and price tables name this model. */
    default String name() {
        return getClass().getSimpleName();
    }

    /** Who serves it, for telemetry, such as {@code openai}. */
    default String provider() {
        return "custom";
    }

    default Abilities abilities() {
        return Abilities.ALL;
    }
}
