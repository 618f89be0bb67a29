package dev.agentharness.llm;

import java.math.BigDecimal;
import java.util.stream.Stream;

/** What a million tokens cost, in any one currency. */
public record Price(BigDecimal input, BigDecimal output, BigDecimal cacheRead, BigDecimal cacheWrite) {
    public Price {
        if (Stream.of(input, output, cacheRead, cacheWrite).anyMatch(price -> price.signum() < 0)) {
            throw new IllegalArgumentException("A price cannot be negative");
        }
    }

    /** Cached tokens cost as other input does, until {@link #withCache} says otherwise. */
    public static Price perMillion(double input, double output) {
        return new Price(
                BigDecimal.valueOf(input),
                BigDecimal.valueOf(output),
                BigDecimal.valueOf(input),
                BigDecimal.valueOf(input));
    }

    public Price withCache(double read, double write) {
        return new Price(input, output, BigDecimal.valueOf(read), BigDecimal.valueOf(write));
    }

    BigDecimal of(Usage usage, long outputTokens) {
        long uncached = Math.max(0, usage.inputTokens() - usage.cacheReadTokens() - usage.cacheWriteTokens());
        return times(input, uncached)
                .add(times(cacheRead, usage.cacheReadTokens()))
                .add(times(cacheWrite, usage.cacheWriteTokens()))
                .add(times(output, outputTokens));
    }

    private static BigDecimal times(BigDecimal perMillion, long tokens) {
        return perMillion.multiply(BigDecimal.valueOf(tokens)).movePointLeft(6);
    }
}
