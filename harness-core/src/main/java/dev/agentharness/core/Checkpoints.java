package dev.agentharness.core;

import dev.agentharness.core.error.HarnessException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Lets a long-running scope decide when it is durable, limit its time, and skip ahead on resume. */
public interface Checkpoints {
    /** Waits until everything recorded so far is in the store. */
    void flush();

    Limits limits();

    /** How much the step or scope of this name has stored, for spacing snapshots. */
    long bytesIn(String name);

    /**
     * Runs code of this scope under a limit on its working time, which leaves out waits and {@link #untimed} parts. At the
     * limit the code is interrupted, and steps inside time out as they would by their own timeouts. If it ignores the
     * interrupt for five seconds, the run fails without it.
     *
     * @throws HarnessException with the code {@code TIMEOUT}, which a retry policy may try again
     */
    <T> T within(Duration limit, Callable<T> code) throws Exception;

    /** Stops the clocks of the limits around code that has bounds of its own, as an agent does. */
    <T> T untimed(Callable<T> code) throws Exception;

    /** The time that the scope of this name has spent {@link #within} limits, over all its attempts. */
    Duration workedIn(String name);

    /** Raises this scope's working time to a total that was measured in the scopes inside it. */
    void worked(Duration total);

    /** Saves what the scope has worked out from its steps so far. It may be deleted at any time. */
    void save(JsonNode snapshot);

    /**
     * If there is a snapshot and {@code reader} accepts it by returning a value, the
     * steps up to it count as passed.
     */
    <T> Optional<T> restore(Function<JsonNode, Optional<T>> reader);

    /** Pauses the run, because what was recorded in this scope does not fit the code. Never returns normally. */
    Error changedCode(String explanation);
}
