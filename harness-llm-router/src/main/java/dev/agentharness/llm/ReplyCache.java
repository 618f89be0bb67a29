package dev.agentharness.llm;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.agentharness.core.Spend;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Whole replies, by tenant and exact request. */
final class ReplyCache {
    private record Key(String tenant, ChatRequest request) {}

    private final Cache<Key, ChatReply> replies;

    ReplyCache(Duration timeToLive, long maxTokens) {
        replies = Caffeine.newBuilder()
                .expireAfterWrite(timeToLive)
                .maximumWeight(maxTokens)
                .weigher((Key key, ChatReply reply) -> (int) Math.min(
                        Integer.MAX_VALUE,
                        key.request().estimatedTokens() + reply.message().estimatedTokens()))
                .build();
    }

    /** Equal requests at the same moment each make their own call, so that cancelling one cannot fail another. */
    ChatReply get(ChatRequest request, CallContext context, Supplier<ChatReply> call) {
        Key key = new Key(context.tenant(), request);
        ChatReply known = replies.getIfPresent(key);
        if (known != null) {
            if (!known.text().isEmpty()) {
                context.text(known.text());
            }
            return known;
        }
        ChatReply reply = call.get();
        if (reply.stopReason() == StopReason.COMPLETE || reply.stopReason() == StopReason.TOOL_CALLS) {
            replies.put(key, reply.with(List.of(), Spend.NONE));
        }
        return reply;
    }
}
