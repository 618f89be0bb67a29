package dev.agentharness.llm;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * The tokens of one call, counted the same way for every provider.
 *
 * @param inputTokens the whole prompt, the cached part included
 * @param outputTokens reasoning included
 */
@JsonInclude(JsonInclude.Include.NON_DEFAULT)
public record Usage(
        long inputTokens, long outputTokens, long cacheReadTokens, long cacheWriteTokens, long reasoningTokens) {
    public static final Usage NONE = new Usage(0, 0, 0, 0, 0);

    public static Usage of(long inputTokens, long outputTokens) {
        return new Usage(inputTokens, outputTokens, 0, 0, 0);
    }
}
