package dev.agentharness.llm;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sampling and length settings. What is null or empty is not sent, because some models refuse what others need.
 *
 * @param reasoningEffort such as {@code low} or {@code high}; the values differ by model
 */
public record ModelSettings(
        @Nullable Double temperature,
        @Nullable Double topP,
        @Nullable Integer maxOutputTokens,
        @Nullable String reasoningEffort,
        @Nullable Boolean parallelToolCalls,
        List<String> stop) {
    public static final ModelSettings NONE = new ModelSettings(null, null, null, null, null, List.of());

    public ModelSettings {
        stop = List.copyOf(stop);
    }

    public ModelSettings withTemperature(double value) {
        return new ModelSettings(value, topP, maxOutputTokens, reasoningEffort, parallelToolCalls, stop);
    }

    public ModelSettings withTopP(double value) {
        return new ModelSettings(temperature, value, maxOutputTokens, reasoningEffort, parallelToolCalls, stop);
    }

    public ModelSettings withMaxOutputTokens(int value) {
        return new ModelSettings(temperature, topP, value, reasoningEffort, parallelToolCalls, stop);
    }

    public ModelSettings withReasoningEffort(String value) {
        return new ModelSettings(temperature, topP, maxOutputTokens, value, parallelToolCalls, stop);
    }

    public ModelSettings withParallelToolCalls(boolean value) {
        return new ModelSettings(temperature, topP, maxOutputTokens, reasoningEffort, value, stop);
    }

    public ModelSettings withStop(String... sequences) {
        return new ModelSettings(
                temperature, topP, maxOutputTokens, reasoningEffort, parallelToolCalls, List.of(sequences));
    }

    /** These settings, with the gaps filled from {@code defaults}. */
    ModelSettings over(ModelSettings defaults) {
        return new ModelSettings(
                either(temperature, defaults.temperature),
                either(topP, defaults.topP),
                either(maxOutputTokens, defaults.maxOutputTokens),
                either(reasoningEffort, defaults.reasoningEffort),
                either(parallelToolCalls, defaults.parallelToolCalls),
                stop.isEmpty() ? defaults.stop : stop);
    }

    private static <T> @Nullable T either(@Nullable T first, @Nullable T second) {
        return first != null ? first : second;
    }
}
