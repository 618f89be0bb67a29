package dev.agentharness.core;

import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The most that a run, with the flows it calls, may use before it pauses. Tokens and cost are known after a call, so the
 * calls in flight may pass those two bounds. Time spent waiting, queued or paused is not active time.
 */
public record Bounds(
        long maxTurns, long maxTokens, @Nullable BigDecimal maxCost, Duration maxActiveTime) {
    private static final Bounds DEFAULTS = new Bounds(1_000, Long.MAX_VALUE, null, Duration.ofHours(1));

    public Bounds {
        if (maxTurns < 0 || maxTokens < 0 || (maxCost != null && maxCost.signum() < 0) || maxActiveTime.isNegative()) {
            throw new IllegalArgumentException("A bound cannot be negative");
        }
    }

    /** 1,000 model turns and one hour of active time, with no bound on tokens or cost. */
    public static Bounds defaults() {
        return DEFAULTS;
    }

    public Bounds withTurns(long turns) {
        return new Bounds(turns, maxTokens, maxCost, maxActiveTime);
    }

    public Bounds withTokens(long tokens) {
        return new Bounds(maxTurns, tokens, maxCost, maxActiveTime);
    }

    public Bounds withCost(BigDecimal cost) {
        return new Bounds(maxTurns, maxTokens, cost, maxActiveTime);
    }

    public Bounds withActiveTime(Duration time) {
        return new Bounds(maxTurns, maxTokens, maxCost, time);
    }
}
