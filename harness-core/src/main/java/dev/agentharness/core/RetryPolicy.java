package dev.agentharness.core;

import java.time.Duration;

/** How often to try, and how long to pause. The pause doubles after each attempt, up to an hour. */
public record RetryPolicy(int maxAttempts, Duration firstDelay) {
    private static final RetryPolicy NONE = new RetryPolicy(1, Duration.ZERO);
    private static final Duration LONGEST_DELAY = Duration.ofHours(1);

    public RetryPolicy {
        if (maxAttempts < 1 || firstDelay.isNegative()) {
            throw new IllegalArgumentException("A retry policy needs at least one attempt and a delay of zero or more");
        }
    }

    public static RetryPolicy of(int maxAttempts, Duration firstDelay) {
        return new RetryPolicy(maxAttempts, firstDelay);
    }

    public static RetryPolicy none() {
        return NONE;
    }

    /** The pause after the given attempt, counted from 1. */
    public Duration delayAfter(int attempt) {
        if (firstDelay.compareTo(LONGEST_DELAY) >= 0) {
            return firstDelay;
        }
        Duration delay = firstDelay.multipliedBy(1L << Math.min(attempt - 1, 30));
        return delay.compareTo(LONGEST_DELAY) < 0 ? delay : LONGEST_DELAY;
    }
}
