package dev.agentharness.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.journal.Draft;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.StoredRequest;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a write from its intent to done, not done or unknown, and never repeats it blindly. */
final class Write<T> {
    private static final Logger log = LoggerFactory.getLogger(Write.class);

    private final Leaf<T> leaf;
    private final Scope scope;
    private final StepNode node;
    private final Step<T> step;
    private final Execution execution;
    private final Engine engine;

    /** Why the last attempt gave no result; null if it was cut off by a crash. */
    private @Nullable Failure doubt;

    Write(Leaf<T> leaf) {
        this.leaf = leaf;
        this.scope = leaf.scope;
        this.node = leaf.node;
        this.step = leaf.step;
        this.execution = scope.execution;
        this.engine = execution.engine;
    }

    T run() {
        try {
            while (true) {
                Attempt.Outcome<T> known = advance();
                if (known != null) {
                    return resultOf(known);
                }
            }
        } catch (RuntimeException e) {
            if (node.intent == null || node.result != null) {
                throw e;
            }
            // With the outcome still open, no exception may reach the flow, which might write again.
            execution.stop(Stop.pause(Reason.of(
                    Reason.Kind.FAILURE,
                    node.path,
                    "The outcome of the write \"" + node.path + "\" could not be handled: " + e)));
            throw Signal.stop();
        } finally { // Whatever was learnt about the outside world is on disk before the flow acts on it.
            execution.journal.flush();
        }
    }

    @SuppressWarnings("NullAway") // A step may return null.
    private T resultOf(Attempt.Outcome<T> recorded) {
        return recorded.value();
    }

    /** The recorded result, or null if the write is known not to have happened and should start again. */
    private Attempt.@Nullable Outcome<T> advance() {
        Entry intent = node.intent;
        if (intent == null) {
            return attempt(List.of());
        }
        if (node.wait != null) {
            doubt = Notes.read(node.wait, Notes.Outcome.class).failure();
        }
        Notes.Message reply = execution.inbox.replyTo(node.target, rejectedReplies());
        if (reply != null) {
            return obey(reply);
        }
        if (node.wait != null) {
            return reconcile();
        }
        Notes.Intent earlier = Notes.read(intent, Notes.Intent.class);
        // The earlier attempt must have been idempotent too, or it may not have handed the key downstream.
        return earlier.effect() == Effect.IDEMPOTENT && step.effect == Effect.IDEMPOTENT
                ? attempt(earlier.owners())
                : reconcile();
    }

    private Attempt.@Nullable Outcome<T> attempt(List<String> earlierOwners) {
        leaf.admit();
        List<String> owners = Stream.concat(earlierOwners.stream(), Stream.of(engine.owner))
                .distinct()
                .toList();
        for (int number = 1; ; number++) {
            boolean first = node.intent == null;
            declare(owners, first);
            Attempt attempt = new Attempt(leaf, step.effect, step.label);
            Attempt.Outcome<T> outcome = execute(attempt, first);
            if (outcome != null && settles(outcome, first)) {
                return recordOrPost(outcome);
            }
            attempt.resetText();
            RefusedException refusal = outcome == null ? null : refusalIn(outcome);
            doubt = outcome == null
                    ? leaf.timedOut()
                    : Failure.of(refusal != null ? refusal : requireNonNull(outcome.thrown()), node.path);
            if (step.effect != Effect.IDEMPOTENT) {
                return reconcile();
            }
            if ((!doubt.retryable() && refusal == null) || number >= step.retry.maxAttempts()) {
                scope.checkRunning();
                return reconcile();
            }
            leaf.backOff(number, doubt);
        }
    }

    /** A refusal speaks for its own attempt. After an earlier one, the write may have happened all the same. */
    private boolean settles(Attempt.Outcome<T> outcome, boolean first) {
        return refusalIn(outcome) == null ? outcome.thrown() == null : first;
    }

    private @Nullable RefusedException refusalIn(Attempt.Outcome<T> outcome) {
        return outcome.thrown() instanceof RefusedException refusal
                ? refusal
                : leaf.refusalIn(outcome.value()).orElse(null);
    }

    /** Before every attempt, so that a retry also meets the fence and any cancel. */
    private void declare(List<String> owners, boolean first) {
        scope.record(
                node,
                new Draft(
                        EventType.WRITE_STARTED,
                        node.path,
                        step.label,
                        first ? leaf.arguments.json() : null,
                        null,
                        Notes.write(new Notes.Intent(step.effect, owners))));
        long target = node.target;
        boolean durable = execution.journal.flush();
        if (execution.isStopping()) {
            // An intent that was not stored must not be replied to: the next owner gives its number to another entry.
            if (durable && first) {
                abandon(null);
                if (!execution.journal.flush()) {
                    post(Notes.Message.Kind.RETRY, target, null, null);
                }
            }
            throw Signal.stop();
        }
    }

    private Attempt.@Nullable Outcome<T> execute(Attempt attempt, boolean first) {
        long target = node.target;
        String key = leaf.key();
        engine.writing.add(key);
        Attempt.Outcome<T> outcome = attempt.run(leaf.body, leaf.timeout(step.effect), late -> {
            engine.writing.remove(key);
            postLate(late, target, first && step.effect == Effect.AT_MOST_ONCE);
        });
        if (outcome != null) {
            engine.writing.remove(key);
        }
        return outcome;
    }

    /** If ownership is gone by the time the result is known, the inbox takes it to the new owner. */
    private Attempt.Outcome<T> recordOrPost(Attempt.Outcome<T> outcome) {
        try {
            Throwable refusal = outcome.thrown();
            if (refusal != null) {
                throw leaf.fail(Failure.of(refusal, node.path), refusal, null);
            }
            return done(outcome.value(), null);
        } finally {
            if (!execution.journal.flush()) {
                postLate(outcome, node.target, step.effect == Effect.AT_MOST_ONCE);
            }
        }
    }

    /** {@code alone} is false if other attempts may have been made meanwhile, as they are at an idempotent write. */
    private void postLate(Attempt.Outcome<T> outcome, long target, boolean alone) {
        boolean settles = settles(outcome, alone);
        if (!settles || outcome.thrown() != null) {
            post(
                    settles ? Notes.Message.Kind.FAILED : Notes.Message.Kind.ENDED,
                    target,
                    null,
                    settles ? Failure.of(requireNonNull(outcome.thrown()), node.path) : null);
            return;
        }
        try {
            post(Notes.Message.Kind.LATE_RESULT, target, new String(leaf.encode(outcome.value()), UTF_8), null);
        } catch (HarnessException unstorable) {
            post(Notes.Message.Kind.FAILED, target, null, leaf.notStored(unstorable.getMessage()));
        }
    }

    private void post(Notes.Message.Kind kind, long target, @Nullable String json, @Nullable Failure failure) {
        String uid = execution.run.uid();
        try {
            engine.post(
                    uid,
                    new Notes.Message(kind, target, json, failure, "the attempt itself"),
                    kind == Notes.Message.Kind.ENDED ? null : Uids.requestId(uid, target),
                    false);
            engine.watchers.changed(uid);
        } catch (RuntimeException e) {
            log.warn(
                    "The outcome of write \"{}\" in run \"{}\" could not be stored: {}",
                    node.path,
                    execution.run.id(),
                    e.getMessage());
        }
    }

    private Attempt.@Nullable Outcome<T> obey(Notes.Message reply) {
        if (reply.kind() == Notes.Message.Kind.RETRY) {
            return abandon(reply.by());
        }
        if (reply.failure() != null) {
            throw leaf.fail(reply.failure(), null, reply.by());
        }
        String json = requireNonNull(reply.json());
        if (reply.kind() == Notes.Message.Kind.LATE_RESULT) {
            return done(() -> step.type.decode(json.getBytes(UTF_8)), reply.by());
        }
        T value;
        try {
            value = step.resolved().read(Json.mapper().readTree(json));
        } catch (HarnessException e) {
            // The value passed the schema, which cannot express every constraint.
            open("The last resolution was not taken: " + e.getMessage(), attemptsHaveEnded(), rejectedReplies() + 1);
            return advance();
        }
        return done(value, reply.by());
    }

    private int rejectedReplies() {
        return node.wait == null
                ? 0
                : requireNonNull(Notes.read(node.wait, Notes.Outcome.class).request())
                        .rejectedReplies();
    }

    private void open(String why, boolean ended, int rejectedReplies) {
        Notes.Outcome note = Notes.Outcome.unknown(
                leaf.takeSpend(),
                doubt,
                new Notes.Request(step.resolved().type().schema().tree(), why, ended, rejectedReplies));
        execution.history.figures.add(EventType.OUTCOME_UNKNOWN, node.path, step.label, note);
        scope.record(
                node,
                new Draft(
                        EventType.OUTCOME_UNKNOWN,
                        node.path,
                        step.label,
                        leaf.arguments.json(),
                        null,
                        Notes.write(note)),
                entry -> new StoredRequest(
                        leaf.requestId(), execution.run.uid(), entry.sequence(), node.target, Notes.NEVER),
                null);
    }

    private Attempt.@Nullable Outcome<T> reconcile() {
        // Before asking: an attempt that ends while we ask may have done its work after the answer was found.
        boolean ended = attemptsHaveEnded();
        Resolution found = ask();
        if (found instanceof Resolution.Done done) {
            return done(
                    () -> step.resolved()
                            .read(
                                    done.value() == null
                                            ? Json.tree(null)
                                            : Json.conforming(
                                                    done.value(),
                                                    step.resolved().type().schema())),
                    "reconcile");
        }
        if (ended && !(found instanceof Resolution.Unknown)) {
            if (doubt == null) {
                return abandon("reconcile");
            }
            // Running it again would only fail the same way, without end.
            throw leaf.fail(doubt.withRetriesSpent(), null, "reconcile");
        }
        throw unknown(ended);
    }

    private boolean attemptsHaveEnded() {
        if (node.wait != null
                && requireNonNull(Notes.read(node.wait, Notes.Outcome.class).request())
                        .ended()) {
            return true;
        }
        List<String> owners =
                Notes.read(requireNonNull(node.intent), Notes.Intent.class).owners();
        return scope.usingStore(() -> owners.stream()
                .allMatch(owner -> owner.equals(engine.owner)
                        ? !engine.writing.contains(leaf.key())
                        : engine.store.hasEnded(owner)));
    }

    private Resolution ask() {
        if (step.reconciler == null || execution.isStopping()) {
            return Resolution.unknown();
        }
        Attempt attempt = new Attempt(leaf, Effect.READ_ONLY, "reconcile");
        Attempt.Outcome<Resolution> outcome = attempt.run(step.reconciler, leaf.timeout(step.effect), late -> {});
        attempt.abort();
        if (outcome != null && outcome.value() != null) {
            return outcome.value();
        }
        log.warn(
                "Reconciling write \"{}\" in run \"{}\" gave no answer: {}",
                node.path,
                execution.run.id(),
                outcome == null || outcome.thrown() == null
                        ? "nothing came back"
                        : outcome.thrown().getClass().getName());
        return Resolution.unknown();
    }

    private Signal unknown(boolean ended) {
        if (step.reconciler != null) {
            // The stop may be why it could not tell. The next owner asks again.
            scope.checkRunning();
        }
        long target = node.target;
        String why = doubt == null ? "Its owner stopped while it was running." : doubt.message();

        if (node.wait == null) {
            open(why, ended, 0);
        }
        Reason reason = Reason.of(
                Reason.Kind.UNKNOWN_OUTCOME,
                node.path,
                "It is not known whether the write \"" + node.path + "\" happened (" + why
                        + "). See runtime.pending(...) and runtime.resolve(...).");
        return Signal.waitFor(List.of(new Signal.Wait(reason, target, Notes.NEVER)));
    }

    private Attempt.Outcome<T> done(Supplier<T> result, String by) {
        T value;
        try {
            value = result.get();
        } catch (RuntimeException e) {
            throw leaf.fail(leaf.notStored(e.getMessage()), e, by);
        }
        return done(value, by);
    }

    private Attempt.Outcome<T> done(@Nullable T value, @Nullable String by) {
        return new Attempt.Outcome<>(leaf.store(value, by), null);
    }

    private Attempt.@Nullable Outcome<T> abandon(@Nullable String by) {
        leaf.settle(EventType.WRITE_ABANDONED, null, null, by);
        doubt = null;
        return null;
    }
}
