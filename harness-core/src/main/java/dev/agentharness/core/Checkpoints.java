package dev.agentharness.core;

import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Lets a long-running scope decide when it is durable, and skip ahead on resume. */
public interface Checkpoints {
    /** Waits until everything recorded so far is in the store. */
    void flush();

    Limits limits();

    /** The size of the run's journal so far, for spacing snapshots. */
    long journalBytes();

    /** Saves what the scope has worked out from its steps so far. It may be deleted at any time. */
    void save(JsonNode snapshot);

    /**
     * Call before the scope's first step. If there is a snapshot and {@code reader} accepts it by returning a value, the
     * steps up to it count as passed.
     */
    <T> Optional<T> restore(Function<JsonNode, Optional<T>> reader);

    /** Pauses the run, because what was recorded in this scope does not fit the code. Never returns normally. */
    Error changedCode(String explanation);
}
