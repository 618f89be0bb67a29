package dev.agentharness.core;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Holds one scope to its time limit, if it has one. The user's own code can be interrupted; the library's cannot. */
final class Timing {
    /** How long code has to return after a write, however late that ended. Failing it would hide a finished write. */
    private static final long WRAP_UP_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Execution execution;
    private final StepNode node;
    private @Nullable TimeLimit limit;
    private Alarms.@Nullable Alarm alarm;
    private long sparedUntil = System.nanoTime();

    Timing(Execution execution, StepNode node, @Nullable TimeLimit limit) {
        this.execution = execution;
        this.node = node;
        this.limit = limit;
    }

    @Nullable
    TimeLimit limit() {
        return limit;
    }

    /** Runs the user's code under the current limit. */
    <T> T watch(Callable<T> code) throws Exception {
        if (limit == null) {
            return code.call();
        }
        T value;
        arm();
        try {
            value = code.call();
        } catch (Exception thrown) {
            if (!(thrown instanceof TimeLimit.Overrun)) {
                check(thrown);
            }
            throw thrown;
        } finally {
            disarm();
        }
        if (sparedUntil - System.nanoTime() <= 0) {
            check(null);
        }
        return value;
    }

    <T> T within(Duration timeout, Callable<T> code) throws Exception {
        disarm();
        TimeLimit outer = limit;
        TimeLimit inner = new TimeLimit(timeout, outer);
        limit = inner;
        try {
            return watch(code);
        } finally {
            node.workedNanos += inner.usedNanos(System.nanoTime());
            limit = outer;
            arm();
        }
    }

    <T> T untimed(Callable<T> code) throws Exception {
        TimeLimit stopped = limit;
        if (stopped == null) {
            return code.call();
        }
        disarm();
        stopped.count(-1);
        limit = null;
        try {
            return code.call();
        } finally {
            limit = stopped;
            stopped.count(1);
            arm();
        }
    }

    boolean isOver() {
        return limit != null && limit.isOver();
    }

    void check(@Nullable Throwable cause) {
        if (limit != null && limit.isOver()) {
            throw new TimeLimit.Overrun(limit.shortest(), cause);
        }
    }

    void armAfter(StepNode step) {
        if (step.wrote) {
            sparedUntil = System.nanoTime() + WRAP_UP_NANOS;
        }
        arm();
    }

    void arm() {
        TimeLimit current = limit;
        if (current != null) {
            long now = System.nanoTime();
            alarm = execution.engine.alarms.set(
                    now + Math.max(current.remainingNanos(now), sparedUntil - now),
                    () -> execution.engine.spawn(() -> execution.abandon(node.path, current.shortest())));
        }
    }

    void disarm() {
        if (alarm != null) {
            alarm.clear();
            alarm = null;
        }
    }
}
