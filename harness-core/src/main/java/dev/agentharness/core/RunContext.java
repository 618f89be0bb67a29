package dev.agentharness.core;

import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.JsonType;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import tools.jackson.core.type.TypeReference;

/**
 * A flow's handle on its run. Each verb takes a name that is unique in this scope, looks it up in the journal, and does
 * the work only if it is not there.
 *
 * <p>A context belongs to the thread and the lambda that received it, and refuses all others. To wait, pause or cancel,
 * a verb unwinds the flow with an {@link Error}. Catching that changes nothing: every later call raises it again, and
 * what the flow returns is discarded.
 */
public interface RunContext extends RunView {
    /** The code of a scope or of a parallel branch. */
    @FunctionalInterface
    interface Body<T> {
        T run(RunContext run) throws Exception;
    }

    /**
     * Runs a step with the default retries and records its result.
     *
     * @throws StepFailedException if a read failed or a write was refused
     */
    default <T> T step(String name, Effect effect, Class<T> type, Step.Body<T> body) {
        return step(Step.of(name, effect, type), body);
    }

    default <T> T step(String name, Effect effect, TypeReference<T> type, Step.Body<T> body) {
        return step(Step.of(name, effect, type), body);
    }

    <T> T step(Step<T> step, Step.Body<T> body);

    /**
     * Runs another flow as a part of this run, with the same caller and bounds.
     *
     * @throws StepFailedException if it throws
     */
    <I, O> O call(String name, Flow<I, O> flow, I input);

    /**
     * Runs code that has steps of its own, and records what it returns. A retry waits on a durable timer, keeps the
     * finished steps, and is skipped for a failure on which a lower layer has spent its own retries.
     *
     * @param label what kind of scope this is, shown in events and checked on replay
     * @throws StepFailedException if the body throws
     */
    <T> T scope(String name, String label, JsonType<T> type, RetryPolicy retry, Body<T> body);

    /** As {@link #parallel(String, int, List)}, with at most 64 branches executing at a time. */
    default <T> List<T> parallel(String name, List<Body<T>> branches) {
        return parallel(name, 64, branches);
    }

    /**
     * Runs branches side by side and returns their results in declared order. A branch that waits takes no thread and no
     * place under the cap. Once all have ended, the first failure in declared order is thrown, with the others
     * suppressed.
     */
    <T> List<T> parallel(String name, int maxAtOnce, List<Body<T>> branches);

    /**
     * Waits for {@link HarnessRuntime#answer}.
     *
     * @throws StepFailedException with the code {@link StepFailedException#EXPIRED} if no answer comes in time
     */
    default <T> T ask(String name, Object question, Class<T> answer, Duration expiry) {
        return ask(name, question, JsonType.of(answer), expiry);
    }

    default <T> T ask(String name, Object question, TypeReference<T> answer, Duration expiry) {
        return ask(name, question, JsonType.of(answer), expiry);
    }

    <T> T ask(String name, Object question, JsonType<T> answer, Duration expiry);

    /** Waits on a durable timer. */
    void sleep(String name, Duration duration);

    /** Whether the journal has a step of this name in this scope, so that code can honour a decision made before a deploy. */
    boolean isRecorded(String name);

    /** What the run has used so far. A replay sees the later steps' share too, so show it, but do not branch on it. */
    Spend spend();

    Bounds bounds();

    /** Whether a write has been done in the step or scope of this name. */
    boolean hasWritten(String name);

    /** Whether a person has been asked anything in the step or scope of this name. */
    boolean hasAsked(String name);

    /** The run's conversation, for the flow that was given to the runtime. The flows that it calls see none. */
    Optional<Conversation> conversation();

    /** Messages to and from other runs. */
    Mailbox mailbox();

    /** The path that a step of this name has in this scope. */
    String pathOf(String name);

    /** Whether this scope has recorded steps ahead, so that a step that was not taken then must not be taken now. */
    boolean isReplaying();

    /** For those who write an engine on top of the journal, as the graph does. */
    Checkpoints checkpoints();
}
