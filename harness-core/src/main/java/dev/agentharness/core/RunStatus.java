package dev.agentharness.core;

/** Where a run stands. The names are stored. */
public enum RunStatus {
    /** Executing or queued. It goes on by itself, in another process if its owner dies. */
    RUNNING,
    /** Goes on when it gets an answer or a resolution, or when a timer is due. */
    WAITING,
    /** Stopped by an operator, a bound, changed code or a crash loop. Goes on through {@code resume}. */
    PAUSED,
    /** The flow threw. {@code resume} reopens the step that failed. */
    FAILED,
    COMPLETED,
    CANCELLED
}
