package dev.agentharness.core;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A limit on working time. Its clock runs while any thread works under it, so waits and agents do not count. */
final class TimeLimit {
    /** Time ran out. Retryable, because the next attempt has the whole limit again. */
    static final class Overrun extends HarnessException {
        private static final long serialVersionUID = 1L;

        Overrun(Duration limit, @Nullable Throwable cause) {
            super(StepFailedException.TIMEOUT, "It did not finish within " + limit + ".", cause);
        }

        @Override
        public boolean retryable() {
            return true;
        }
    }

    /** Keeps sums of nanoseconds from overflowing. */
    private static final Duration LONGEST = Duration.ofDays(10_000);

    private final @Nullable TimeLimit outer;
    private final Duration limit;
    private final long limitNanos;

    // Guarded by this.
    private long usedNanos;
    private long since = System.nanoTime();
    private int workers = 1;

    /** Starts the clock for the calling thread, which already counts toward {@code outer}. */
    TimeLimit(Duration limit, @Nullable TimeLimit outer) {
        this.outer = outer;
        this.limit = limit;
        this.limitNanos = (limit.compareTo(LONGEST) < 0 ? limit : LONGEST).toNanos();
    }

    /** A thread starts (1) or stops (-1) working under this limit and those around it. */
    void count(int change) {
        synchronized (this) {
            long now = System.nanoTime();
            usedNanos = usedNanos(now);
            since = now;
            workers += change;
        }
        if (outer != null) {
            outer.count(change);
        }
    }

    synchronized long usedNanos(long now) {
        return workers > 0 ? usedNanos + now - since : usedNanos;
    }

    long remainingNanos(long now) {
        long own = limitNanos - usedNanos(now);
        return outer == null ? own : Math.min(own, outer.remainingNanos(now));
    }

    boolean isOver() {
        return remainingNanos(System.nanoTime()) <= 0;
    }

    Duration shortest() {
        return outer == null || limit.compareTo(outer.shortest()) < 0 ? limit : outer.shortest();
    }

    /** How long an attempt at a step may take. A write gets the whole limit, since cutting it short leaves a doubt. */
    Duration forStep(Effect effect, @Nullable Duration own) {
        Duration allowed = effect == Effect.READ_ONLY
                ? Duration.ofNanos(Math.max(1, remainingNanos(System.nanoTime())))
                : shortest();
        return own != null && own.compareTo(allowed) < 0 ? own : allowed;
    }
}
