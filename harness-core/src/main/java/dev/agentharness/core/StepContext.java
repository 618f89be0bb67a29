package dev.agentharness.core;

import dev.agentharness.core.stats.Figures;
import dev.agentharness.core.stats.Mark;
import java.time.Duration;

/** What one attempt at a step can see and report. Thread-safe. */
public interface StepContext extends RunView {
    /** 32 hexadecimal digits that are the same for every attempt at this step of this run, and for no other. */
    String idempotencyKey();

    Effect effect();

    String label();

    Bounds bounds();

    Limits limits();

    /** Whether the run was cancelled or this attempt's time is up, so that work not yet begun should not begin. */
    boolean isCancelled();

    /** Adds to what the run has spent. It is recorded with the step, even if the step fails. */
    void report(Spend spend);

    /** Counts something in the {@link Figures}. It is recorded with the step. */
    void mark(Mark mark);

    /** The figures of this run's tenant over the last {@code period}. */
    Figures figures(Duration period);

    /** Shows a piece of text to live listeners. It is not stored. */
    void emit(String text);

    /** Tells live listeners to discard what this step has emitted. A retry does this by itself. */
    void resetText();

    /**
     * Registers what to do when a read is cancelled or times out, such as closing a socket that an interrupt does not
     * reach. It runs at once if that has already happened. Writes are never cancelled.
     */
    void onCancel(Runnable action);
}
