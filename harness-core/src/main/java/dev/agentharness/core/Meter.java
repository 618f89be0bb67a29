package dev.agentharness.core;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Holds a run to its bounds. */
final class Meter {
    private static final Spend TURN = new Spend(1, 0, 0, BigDecimal.ZERO, 0);

    final Bounds bounds;
    private final long deadline;
    private final long activeSince;
    private Spend spend;

    Meter(History history, long now) {
        this.bounds = history.bounds;
        this.spend = history.spend;
        this.activeSince = now - history.activeMillis;
        this.deadline = Notes.after(now, bounds.maxActiveTime().minusMillis(history.activeMillis));
    }

    static Spend upFront(Step<?> step) {
        return step.turn ? TURN : Spend.NONE;
    }

    synchronized Spend spend() {
        return spend;
    }

    synchronized void add(Spend more) {
        spend = spend.plus(more);
    }

    /** Why the step may not start, or null. A turn is counted here, so that parallel branches cannot overshoot. */
    synchronized @Nullable Reason admit(Step<?> step, String path) {
        if (step.turn && spend.turns() >= bounds.maxTurns()) {
            return reached("TURNS", path, bounds.maxTurns() + " model turns");
        }
        // A turn is certain to spend more, so for a turn it is enough that the bound is met.
        int allowed = step.turn ? -1 : 0;
        if (Long.compare(spend.tokens(), bounds.maxTokens()) > allowed) {
            return reached("TOKENS", path, bounds.maxTokens() + " tokens");
        }
        BigDecimal maxCost = bounds.maxCost();
        if (maxCost != null && spend.unpricedCalls() > 0) {
            return new Reason(
                    Reason.Kind.BOUND,
                    "COST",
                    path,
                    "The run has a cost bound, but the cost of one of its calls is unknown.");
        }
        if (maxCost != null && spend.pricedCost().compareTo(maxCost) > allowed) {
            return reached("COST", path, maxCost.toPlainString() + " in cost");
        }
        if (step.turn) {
            add(TURN);
        }
        return null;
    }

    @Nullable
    Reason overtime(long now, String path) {
        return now < deadline ? null : reached("ACTIVE_TIME", path, bounds.maxActiveTime() + " of active time");
    }

    private static Reason reached(String code, String path, String bound) {
        return new Reason(
                Reason.Kind.BOUND,
                code,
                path,
                "The run reached its bound of " + bound + ". Resume it with higher bounds.");
    }

    long activeMillis(long now) {
        return Math.max(0, now - activeSince);
    }
}
