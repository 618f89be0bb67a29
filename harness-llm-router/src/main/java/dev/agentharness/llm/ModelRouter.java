package dev.agentharness.llm;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A model that tries others in order. */
public final class ModelRouter implements ChatModel {
    private final List<ChatModel> chain;

    private ModelRouter(List<ChatModel> chain) {
        this.chain = chain;
    }

    /** Falls back from each model to the next, unless the request itself is wrong. */
    public static ModelRouter of(ChatModel first, ChatModel... fallbacks) {
        return new ModelRouter(
                Stream.concat(Stream.of(first), Stream.of(fallbacks)).toList());
    }

    @Override
    public ChatReply chat(ChatRequest request, CallContext context) {
        List<ModelAttempt> attempts = new ArrayList<>();
        for (ChatModel model : chain) {
            try {
                ChatReply reply = model.chat(request, context);
                return new ChatReply(
                        reply.message(), reply.stopReason(), reply.usage(), reply.model(), attempts, reply.spend());
            } catch (ModelException e) {
                context.reset();
                attempts.add(new ModelAttempt(model.name(), e.kind(), e.getMessage()));
                if (e.kind() == ModelException.Kind.FATAL) {
                    break;
                }
            }
        }
        throw new ModelException(
                attempts.get(attempts.size() - 1).kind(),
                "No model answered: " + attempts,
                null,
                0,
                null,
                false,
                attempts);
    }
}
