package dev.agentharness.core;

import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.journal.Draft;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.stats.Mark;
import dev.agentharness.core.telemetry.Activity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A step that has no recorded result: how a read runs, and how a read or a write is recorded. */
final class Leaf<T> {
    private static final int RETRIES_NOTED = 10;

    final Scope scope;
    final StepNode node;
    final Step<T> step;
    final Step.Body<T> body;
    final Arguments arguments;
    private final Activity activity;

    private final AtomicReference<Spend> unrecorded = new AtomicReference<>(Spend.NONE);

    private final long began = System.nanoTime();
    private volatile List<Mark> marks = List.of();
    private List<Notes.Retried> retried = List.of();

    Leaf(Scope scope, StepNode node, Step<T> step, Step.Body<T> body, Arguments arguments, Activity activity) {
        this.activity = activity;
        this.scope = scope;
        this.node = node;
        this.step = step;
        this.body = body;
        this.arguments = arguments;
    }

    T read() {
        admit();
        for (int number = 1; ; number++) {
            Attempt attempt = new Attempt(this, Effect.READ_ONLY, step.label);
            Attempt.Outcome<T> outcome = attempt.run(body, timeout(Effect.READ_ONLY), late -> {});
            if (outcome != null && outcome.thrown() == null) {
                return store(outcome.value(), null);
            }
            attempt.abort();
            attempt.resetText();
            scope.checkRunning();
            Throwable thrown = outcome == null ? null : outcome.thrown();
            Failure failure = thrown == null ? timedOut() : Failure.of(thrown, node.path);
            if (scope.timing.isOver()) {
                throw fail(failure, thrown, null);
            }
            if (!failure.retryable() || number >= step.retry.maxAttempts()) {
                throw fail(number > 1 ? failure.withRetriesSpent() : failure, thrown, null);
            }
            backOff(number, failure);
        }
    }

    /** Lets the step start unless the run is stopping or has reached a bound. */
    void admit() {
        Execution execution = scope.execution;
        execution.checkActiveTime(node.path);
        scope.checkRunning();
        Reason bound = execution.meter.admit(step, node.path);
        if (bound != null) {
            execution.stop(Stop.pause(bound));
            scope.checkRunning();
        }
        unrecorded.set(Meter.upFront(step));
    }

    void backOff(int attempt, Failure failure) {
        retried = Stream.concat(
                        retried.stream().skip(Math.max(0, retried.size() + 1 - RETRIES_NOTED)),
                        Stream.of(new Notes.Retried(attempt, failure.code(), failure.message())))
                .toList();
        scope.execution.pause(step.retry.delayAfter(attempt));
        scope.checkRunning();
    }

    @Nullable
    Duration timeout(Effect effect) {
        TimeLimit limit = scope.timing.limit();
        return limit == null ? step.timeout : limit.forStep(effect, step.timeout);
    }

    Failure timedOut() {
        return new Failure(
                StepFailedException.TIMEOUT,
                "It did not finish within " + timeout(Effect.AT_MOST_ONCE) + ".",
                node.path,
                true,
                false,
                List.of(),
                false);
    }

    byte[] encode(@Nullable T value) {
        return scope.execution.engine.limits.encode("The result", step.type, value);
    }

    /** Records a result, and returns it as a replay will. */
    @SuppressWarnings("NullAway") // A step may return null.
    T store(@Nullable T value, @Nullable String by) {
        byte[] json;
        T stored;
        try {
            json = encode(value);
            stored = step.type.reread(value, json);
        } catch (RuntimeException e) {
            throw fail(
                    node.intent == null ? Failure.of(e, node.path).withRetriesSpent() : notStored(e.getMessage()),
                    e,
                    by);
        }
        // Skills and model turns describe themselves.
        if (step.label.equals(Step.PLAIN)) {
            activity.content(
                    Activity.Content.ARGUMENTS,
                    () -> JsonType.of(Object.class)
                            .masked()
                            .toTree(step.arguments)
                            .toString());
            activity.content(
                    Activity.Content.RESULT,
                    () -> step.type.masked().toTree(value).toString());
        }
        settle(
                EventType.STEP_DONE,
                json,
                refusalIn(stored)
                        .map(refusal -> Failure.of(refusal.code(), "", node.path))
                        .orElse(null),
                by);
        return stored;
    }

    Optional<RefusedException> refusalIn(@Nullable T value) {
        return step.refusal == null || value == null ? Optional.empty() : step.refusal.apply(value);
    }

    Failure notStored(@Nullable String why) {
        return Failure.of(
                        StepFailedException.RESULT_NOT_STORED,
                        "The write was done, but its result could not be stored. " + why,
                        node.path)
                .forGood();
    }

    StepFailedException fail(Failure failure, @Nullable Throwable cause, @Nullable String by) {
        settle(EventType.STEP_FAILED, null, failure, by);
        return failure.thrownAt(node.path, cause);
    }

    void settle(EventType type, byte @Nullable [] value, @Nullable Failure failure, @Nullable String by) {
        Spend spend = takeSpend();
        long nanos = System.nanoTime() - began;
        Notes.Outcome outcome = failure == null
                        && by == null
                        && spend.equals(Spend.NONE)
                        && nanos < Notes.NANOS_NOTED
                        && marks.isEmpty()
                        && retried.isEmpty()
                ? null
                : Notes.Outcome.of(spend, failure, by, marks, retried).after(nanos);
        scope.execution.history.figures.add(type, node.path, step.label, outcome);
        scope.execution.tracing.settled(activity, node.path, step.label, failure, spend, nanos);
        byte[] note = outcome == null ? null : Notes.write(outcome);
        // A write's arguments are already in its intent.
        Draft draft =
                new Draft(type, node.path, step.label, node.intent == null ? arguments.json() : null, value, note);
        scope.record(node, draft, null, node.wait == null ? null : requestId());
    }

    void report(Spend spend) {
        unrecorded.accumulateAndGet(spend, Spend::plus);
        scope.execution.meter.add(spend);
    }

    synchronized void mark(Mark mark) {
        List<Mark> more = new ArrayList<>(marks);
        more.add(new Mark(Names.label(mark.kind()), Names.label(mark.name()), mark.failed(), mark.score()));
        marks = more;
    }

    Spend takeSpend() {
        return unrecorded.getAndSet(Spend.NONE);
    }

    String key() {
        return Uids.idempotencyKey(scope.execution.run.uid(), node.path);
    }

    String requestId() {
        return Uids.requestId(scope.execution.run.uid(), node.target);
    }
}
