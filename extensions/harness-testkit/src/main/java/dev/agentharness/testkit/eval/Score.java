package dev.agentharness.testkit.eval;

import java.util.Objects;

/** A mark from 0, the worst, to 1. */
public record Score(double value, String reason) {
    public Score {
        if (!(value >= 0 && value <= 1)) {
            throw new IllegalArgumentException("A score must be from 0 to 1, not " + value);
        }
        Objects.requireNonNull(reason, "reason");
    }

    public static Score of(boolean passed) {
        return new Score(passed ? 1 : 0, "");
    }
}
