package dev.agentharness.core.event;

/** The kinds of journal entry, and so of event. The names are stored. */
public enum EventType {
    /** The run exists. The value is its input. */
    RUN_STARTED,
    /** The run needs an owner: it is over the cap on active runs, or its runtime closed. */
    RUN_QUEUED,
    /** A runtime picked up a run that was queued, waiting or resumed. */
    RUN_CONTINUED,
    /** A runtime took over a run whose owner vanished. */
    RUN_RECOVERED,
    RUN_WAITING,
    RUN_PAUSED,
    RUN_RESUMED,
    /** The value is the run's output. */
    RUN_COMPLETED,
    RUN_FAILED,
    RUN_CANCELLED,
    /** A write is about to start. */
    WRITE_STARTED,
    /** A write was started but is known not to have happened, and may start again. */
    WRITE_ABANDONED,
    /** Nobody knows whether a write happened. Its branch waits for a resolution. */
    OUTCOME_UNKNOWN,
    /** A model call, a skill call, an ask, a sleep or another step has its result. */
    STEP_DONE,
    STEP_FAILED,
    /** A called flow, a graph node or another scope has its result. */
    SCOPE_DONE,
    SCOPE_FAILED,
    /** A scope failed and will run again after a pause, keeping its finished steps. */
    RETRY_SCHEDULED,
    /** Parallel branches began. The arguments are their number. */
    BRANCHED,
    /** A person was asked, and the arguments are the question; or, with a label other than {@code ask}, a message is awaited. */
    ASKED,
    TIMER_SET,
    /** A piece of a step's streamed text. Never stored, and seen in the owner's process alone. */
    TEXT_DELTA,
    /** Discard the text streamed so far by the step at this path, or by every step if the path is empty. Never stored. */
    TEXT_RESET
}
