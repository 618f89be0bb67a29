package dev.agentharness.spring;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code harness.models}. Durations are written 250ms, 30s, 5m, 2h or 3d.
 *
 * @param protocol One of openai-chat, openai-responses and anthropic.
 * @param model The provider's id of the model.
 * @param baseUrl The server's address, if not the provider's own.
 * @param apiKey Best given as a placeholder.
 * @param provider A preset for openai-chat, such as azure, ollama or vllm. By default it goes by the host.
 * @param headers Sent with every request.
 * @param extraBody Fields added to every request.
 * @param proxy A proxy's URL. By default the JVM's.
 * @param streaming On by default.
 * @param connectTimeout By default 10s.
 * @param firstByteTimeout Until the reply starts. By default 3m.
 * @param idleTimeout Between events. By default 2m.
 * @param totalTimeout By default 15m.
 * @param settings Sampling and length.
 * @param promptCaching For anthropic. On by default.
 * @param adaptiveThinking For anthropic.
 * @param thinkingBudget For anthropic, in tokens.
 * @param abilities What the router may send it.
 * @param price For a million tokens.
 * @param limits What the router lets through.
 */
public record ModelProperties(
        @Nullable String protocol,
        @Nullable String model,
        @Nullable String baseUrl,
        @Nullable String apiKey,
        @Nullable String provider,
        @Nullable Map<String, String> headers,
        @Nullable Map<String, Object> extraBody,
        @Nullable String proxy,
        @Nullable Boolean streaming,
        @Nullable String connectTimeout,
        @Nullable String firstByteTimeout,
        @Nullable String idleTimeout,
        @Nullable String totalTimeout,
        @Nullable Sampling settings,
        @Nullable Boolean promptCaching,
        @Nullable Boolean adaptiveThinking,
        @Nullable Integer thinkingBudget,
        @Nullable Takes abilities,
        @Nullable Rates price,
        @Nullable Quota limits) {

    /** Sampling and length. What is left out is not sent. */
    public record Sampling(
            @Nullable Double temperature,
            @Nullable Double topP,
            @Nullable Integer maxOutputTokens,
            @Nullable String reasoningEffort,
            @Nullable Boolean parallelToolCalls,
            @Nullable List<String> stop) {}

    /** What the model can take. */
    public record Takes(
            @Nullable Boolean tools,
            @Nullable Boolean images,
            @Nullable Boolean pdfs,
            @Nullable Integer contextWindow) {}

    /** Prices for a million tokens. */
    public record Rates(
            @Nullable BigDecimal input,
            @Nullable BigDecimal output,
            @Nullable BigDecimal cacheRead,
            @Nullable BigDecimal cacheWrite) {}

    /** Limits on one endpoint. */
    public record Quota(
            @Nullable Integer requestsPerMinute,
            @Nullable Integer tokensPerMinute,
            @Nullable Integer concurrentCalls) {}

    /** Leaves out the key, the headers and the addresses. */
    @Override
    public String toString() {
        return protocol + " " + model;
    }
}
