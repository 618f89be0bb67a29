package dev.agentharness.core;

import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.event.Subscription;
import dev.agentharness.core.journal.Feed;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.StoredRun;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/**
 * One run, wherever it is executing. Thread-safe, and usable until its runtime closes.
 *
 * @param <O> the flow's output
 */
public final class RunHandle<O> {
    private final Controls controls;
    private final Engine engine;
    private final StoredRun run;
    private final JsonType<O> outputType;
    private final AtomicReference<@Nullable CompletableFuture<@Nullable Ending>> first;

    RunHandle(
            Controls controls,
            StoredRun run,
            JsonType<O> outputType,
            @Nullable CompletableFuture<@Nullable Ending> first) {
        this.controls = controls;
        this.engine = controls.engine();
        this.run = run;
        this.outputType = outputType;
        this.first = new AtomicReference<>(first);
    }

    public String id() {
        return run.id();
    }

    /** The run as the store has it now. */
    public RunInfo info() {
        return engine.whileOpen(() -> RunInfo.of(controls.launcher().current(run)));
    }

    public RunStatus status() {
        return info().status();
    }

    /**
     * Blocks until the run ends, pauses, or waits for a person or for a timer that is more than ten seconds away. The
     * status is {@code RUNNING} if the thread is interrupted or the runtime closes first.
     *
     * @throws StoreException if the store fails; call again when it works
     */
    public RunResult<O> result() {
        return follow(null);
    }

    /** As {@link #result()}, but gives the status {@code RUNNING} once the timeout has passed. */
    public RunResult<O> result(Duration timeout) {
        return follow(timeout);
    }

    private RunResult<O> follow(@Nullable Duration timeout) {
        return engine.whileOpen(() -> {
            try {
                return controls.launcher()
                        .follow(run, null, false, first.get(), timeout)
                        .result(run.id(), outputType);
            } catch (StoreException reported) {
                first.set(null);
                throw reported;
            }
        });
    }

    /**
     * Gives the listener every stored event after {@code afterSequence} and then each new one, in order, on a thread of
     * its own. Use 0 for all. A slow listener never holds up the run; one that throws is unsubscribed.
     */
    public Subscription events(long afterSequence, Consumer<RunEvent> listener) {
        return engine.whileOpen(() -> new Feed(
                        engine.store,
                        engine.watchers,
                        run.uid(),
                        Math.max(0, afterSequence),
                        listener,
                        this::toEvent,
                        engine.poll,
                        () -> engine.closing)
                .start(engine.executor));
    }

    /** What this run waits to be told, up to 10,000 requests. */
    public List<PendingRequest> pending() {
        return engine.whileOpen(() -> new Requests(engine, controls.dispatcher())
                .pending(RunFilter.all().tenant(run.tenant()).id(run.id()).limit(10_000))
                .items());
    }

    /** Every stored event so far. */
    public List<RunEvent> history() {
        return engine.whileOpen(() -> History.entries(engine.store, run.uid()).stream()
                .map(this::toEvent)
                .toList());
    }

    /** Up to {@code limit} stored events that follow {@code afterSequence}. */
    public List<RunEvent> history(long afterSequence, int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("A limit cannot be negative: " + limit);
        }
        return engine.whileOpen(() -> engine.store.entries(run.uid(), Math.max(0, afterSequence), limit).stream()
                .map(this::toEvent)
                .toList());
    }

    private RunEvent toEvent(Entry entry) {
        return entry.type() == EventType.RUN_COMPLETED
                ? entry.withValue(Output.stored(engine.store, run.uid(), entry).json())
                        .toEvent()
                : entry.toEvent();
    }

    /** Stops the run before its next step, until it is resumed. Returns false if it was already over. */
    public boolean pause() {
        return engine.whileOpen(() -> controls.command(run, Notes.Message.Kind.PAUSE));
    }

    /**
     * Ends the run for good. Reads are interrupted, started writes finish and are recorded, and none starts whose intent
     * is not yet stored when this returns. Returns false if the run was already over.
     */
    public boolean cancel() {
        return engine.whileOpen(() -> controls.command(run, Notes.Message.Kind.CANCEL));
    }

    public RunHandle<O> resume() {
        return resume(RunOptions.defaults());
    }

    /** Lets a paused or failed run go on, with new bounds if the options have any. A failed step runs again. */
    public RunHandle<O> resume(RunOptions options) {
        return engine.whileOpen(() -> {
            controls.resume(run, options);
            return this;
        });
    }

    /** Removes the run and frees its id. Refused while it is executing. */
    public void delete() {
        engine.whileOpen(() -> {
            controls.delete(run);
            return this;
        });
    }

    /**
     * Starts a new run from this one's {@link #history()} up to and including an event. Its later writes are new writes,
     * with new keys. An answer that no write has used by then is asked for again. Refused in the middle of a write.
     */
    public RunHandle<O> fork(long sequence, String newId) {
        return engine.whileOpen(
                () -> new RunHandle<>(controls, controls.fork(run, sequence, null, newId), outputType, null));
    }

    /** As {@link #fork(long, String)}, with another value for that event: the run's input, a step's result, or the state after a graph's node. */
    public RunHandle<O> fork(long sequence, String newId, Object replacement) {
        return engine.whileOpen(() -> new RunHandle<>(
                controls,
                controls.fork(run, sequence, JsonType.undeclared().toTree(replacement), newId),
                outputType,
                null));
    }

    /** The same run, with its output read as another type. */
    public <T> RunHandle<T> as(Class<T> type) {
        return new RunHandle<>(controls, run, JsonType.of(type), first.get());
    }

    public <T> RunHandle<T> as(TypeReference<T> type) {
        return new RunHandle<>(controls, run, JsonType.of(type), first.get());
    }
}
