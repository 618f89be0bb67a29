package dev.agentharness.loop;

/**
 * How an agent keeps its requests within a model's window.
 *
 * @param windowTokens the history is compacted when a request would fill three quarters of this
 * @param keptResults how many of the latest results stay whole when it is
 * @param pageChars a longer result is shown a page at a time
 * @param searchAbove with more skills than this, the model gets a search skill instead of every schema
 */
public record ContextPolicy(boolean upkeep, int windowTokens, int keptResults, int pageChars, int searchAbove) {
    public ContextPolicy {
        if (windowTokens < 1 || keptResults < 1 || pageChars < 2 || searchAbove < 0) {
            throw new IllegalArgumentException("The window, the kept results and the page must be positive.");
        }
    }

    /** A window of 128,000 tokens, five results kept, pages of 16,000 characters, and a search above 100 skills. */
    public static ContextPolicy defaults() {
        return new ContextPolicy(true, 128_000, 5, 16_000, 100);
    }

    /** Every request holds the whole history, every result and every skill. */
    public static ContextPolicy none() {
        return new ContextPolicy(false, Integer.MAX_VALUE, 1, Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    public ContextPolicy withWindow(int tokens) {
        return new ContextPolicy(upkeep, tokens, keptResults, pageChars, searchAbove);
    }

    public ContextPolicy withPageChars(int characters) {
        return new ContextPolicy(upkeep, windowTokens, keptResults, characters, searchAbove);
    }

    public ContextPolicy withSearchAbove(int skills) {
        return new ContextPolicy(upkeep, windowTokens, keptResults, pageChars, skills);
    }
}
