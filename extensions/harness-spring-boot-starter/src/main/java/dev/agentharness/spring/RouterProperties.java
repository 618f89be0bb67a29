package dev.agentharness.spring;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Name;

/**
 * The settings under {@code harness.router}.
 *
 * @param defaultRoute The model or route of the ModelRouter bean, where there is a choice.
 * @param purposes A model or route for each of plan, act, check and summarise.
 * @param retry How often one model is tried.
 * @param maxWait The longest wait for a limit or a Retry-After. By default 1m.
 * @param cooldown How long a model that is down is left alone. By default 30s.
 * @param hedgeAfter Races the next model if the first token takes longer than this. Off by default.
 * @param cache Answers a tenant's exact repeat from memory. Off by default.
 */
public record RouterProperties(
        @Name("default") @JsonProperty("default") @Nullable String defaultRoute,
        @Nullable Map<String, String> purposes,
        @Nullable Tries retry,
        @Nullable String maxWait,
        @Nullable String cooldown,
        @Nullable String hedgeAfter,
        @Nullable Caching cache) {

    /**
     * Retries of one model.
     *
     * @param attempts How often one model is tried, counting the first.
     * @param delay The first pause, which then doubles.
     */
    public record Tries(
            @Nullable Integer attempts, @Nullable String delay) {}

    /**
     * The cache of replies.
     *
     * @param timeToLive How long a reply is kept.
     * @param maxTokens The size of the cache.
     */
    public record Caching(
            @Nullable String timeToLive, @Nullable Integer maxTokens) {}
}
