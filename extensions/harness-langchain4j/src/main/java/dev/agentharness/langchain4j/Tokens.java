package dev.agentharness.langchain4j;

import dev.agentharness.llm.Usage;
import dev.langchain4j.model.output.TokenUsage;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Counts tokens the harness's way. The details are read by name, as each provider has them in a class of its own jar. */
final class Tokens {
    private Tokens() {}

    static @Nullable Usage of(@Nullable TokenUsage usage) {
        if (usage == null || usage.inputTokenCount() == null) {
            return null;
        }
        // Anthropic and Bedrock leave these out of the input.
        long read = count(usage, "cacheReadInputTokens");
        long written = count(usage, "cacheCreationInputTokens") + count(usage, "cacheWriteInputTokens");
        long input = usage.inputTokenCount() + read + written;
        // Gemini has its reasoning in the total alone.
        long output = Math.max(
                Objects.requireNonNullElse(usage.outputTokenCount(), 0),
                Objects.requireNonNullElse(usage.totalTokenCount(), 0) - input);
        return new Usage(
                input,
                output,
                read
                        + count(property(usage, "inputTokensDetails"), "cachedTokens")
                        + count(usage, "cachedContentTokenCount"),
                written,
                count(property(usage, "outputTokensDetails"), "reasoningTokens") + count(usage, "thoughtsTokenCount"));
    }

    private static long count(@Nullable Object owner, String name) {
        return property(owner, name) instanceof Number number ? number.longValue() : 0;
    }

    private static @Nullable Object property(@Nullable Object owner, String name) {
        try {
            return owner == null ? null : owner.getClass().getMethod(name).invoke(owner);
        } catch (ReflectiveOperationException anotherProvider) {
            return null;
        }
    }
}
