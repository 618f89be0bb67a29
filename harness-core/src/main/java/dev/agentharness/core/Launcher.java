package dev.agentharness.core;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.journal.Watchers;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.StoredRun;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Starts runs, and follows them until they end or rest. */
final class Launcher {
    /** A caller stays with a run whose timer is due this soon, so that a retry's back-off does not look like a wait. */
    private static final Duration SHORT_TIMER = Duration.ofSeconds(10);

    /** A run in the store, with its execution if it was created just now and there is room for it. */
    private record Opened(StoredRun run, @Nullable Execution execution, boolean sameCaller) {}

    private final Engine engine;
    private final Dispatcher dispatcher;

    Launcher(Engine engine, Dispatcher dispatcher) {
        this.engine = engine;
        this.dispatcher = dispatcher;
    }

    /** Executes on the caller's thread, which saves two hand-offs and keeps all of its thread-locals. */
    <I, O> RunResult<O> run(Flow<I, O> flow, I input, RunOptions options) {
        // Nobody can know a generated id yet, so that run may wait to be stored with its first step.
        Opened opened = open(flow, input, options, options.runId != null || options.conversation != null);
        Ending ending = opened.execution() == null ? null : dispatcher.execute(opened.execution(), flow, null);
        if (ending == null || goesOnByItself(ending)) {
            ending = follow(opened.run(), flow, opened.sameCaller(), null, null);
        }
        return ending.result(opened.run().id(), flow.outputType());
    }

    /** A started run. {@code first} ends with its first execution, if that is in this process. */
    record Started(StoredRun run, @Nullable CompletableFuture<@Nullable Ending> first) {}

    <I> Started start(Flow<I, ?> flow, I input, RunOptions options) {
        Ambient ambient = Ambient.capture(engine.carriers);
        Opened opened = open(flow, input, options, true);
        if (opened.execution() == null) {
            return new Started(opened.run(), null);
        }
        return new Started(opened.run(), dispatcher.executeInBackground(opened.execution(), flow, ambient));
    }

    private <I> Opened open(Flow<I, ?> flow, I input, RunOptions options, boolean storeFirst) {
        Names.check("A flow name", flow.name());
        JsonType<I> type = flow.inputType();
        byte[] json = engine.limits.encode("The input", type, input);
        type.validate(type.reread(input, json));
        while (true) {
            StoredRun existing = options.runId == null
                    ? null
                    : engine.store.find(options.caller.tenant(), options.runId).orElse(null);
            Opened opened = existing == null
                    ? create(flow, json, options, storeFirst)
                    : join(existing, flow, input, json, options);
            if (opened != null) {
                return opened;
            }
            if (options.conversation != null) {
                engine.store
                        .openRun(options.caller.tenant(), options.conversation)
                        .filter(open -> !open.id().equals(options.runId))
                        .ifPresent(this::makeWay);
            }
        }
    }

    /** A failed turn must not block its conversation for good: whoever sends the next has moved on. */
    void makeWay(StoredRun open) {
        if (!open.status().equals(RunStatus.FAILED.name())) {
            throw new HarnessException(
                    "CONVERSATION_BUSY",
                    "Conversation \"" + open.conversation() + "\" has the turn \"" + open.id() + "\", which is "
                            + open.status() + ". Wait for it, or cancel it.");
        }
        Execution failed = Execution.load(engine, open);
        failed.stop(Stop.commanded(Notes.Message.Kind.CANCEL));
        failed.settle(null);
    }

    /** Null if the run was deleted in the meantime. */
    private <I> @Nullable Opened join(StoredRun run, Flow<I, ?> flow, I input, byte[] json, RunOptions options) {
        if (!run.flow().equals(flow.name())) {
            throw new HarnessException(
                    "RUN_ID_TAKEN",
                    "Run \"" + run.id() + "\" belongs to the flow \"" + run.flow() + "\", not \"" + flow.name()
                            + "\". Use a new id.");
        }
        List<Entry> first = engine.store.entries(run.uid(), 0, 1);
        if (first.isEmpty()) {
            return null;
        }
        Caller caller = Notes.read(first.get(0), Notes.Start.class).caller();
        if (!Objects.equals(run.conversation(), options.conversation)
                || !Arguments.same(input, json, requireNonNull(first.get(0).value()))) {
            throw new HarnessException(
                    "RUN_ID_TAKEN",
                    "Run \"" + run.id() + "\" was started with another input or conversation. Use a new id.");
        }
        dispatcher.know(flow);
        if (run.claimableAt(engine.clock.millis())) {
            dispatcher.due(run.uid());
        }
        return new Opened(run, null, caller.equals(options.caller));
    }

    /** Null if somebody else created a run with this id in the meantime. */
    private @Nullable Opened create(Flow<?, ?> flow, byte[] input, RunOptions options, boolean storeFirst) {
        dispatcher.know(flow);
        long now = engine.clock.millis();
        String id = options.runId == null ? engine.uids.next(now) : options.runId;
        StoredRun run = StoredRun.created(
                        engine.uids.next(now), options.caller.tenant(), id, flow.name(), engine.owner, now)
                .inConversation(options.conversation);
        Notes.Start start = new Notes.Start(
                options.caller,
                requireNonNullElse(options.bounds, engine.bounds),
                options.options,
                MDC.getCopyOfContextMap(),
                Tracing.anchor(engine.telemetry, flow.name(), id),
                options.conversation);
        Entry started = new Entry(1, EventType.RUN_STARTED, "", "", now, null, input, Notes.write(start));
        Execution execution = Execution.create(engine, run, new History(started, start), List.of(started));
        if (!dispatcher.hold(run.uid(), true)) {
            return queue(execution) ? new Opened(run, null, true) : null;
        }
        if (!storeFirst) {
            execution.journal.flushSoon();
        } else if (!execution.journal.flush()) {
            dispatcher.giveUp(run.uid());
            execution.throwIfStoreFailed();
            return null;
        }
        return new Opened(run, execution, true);
    }

    /** Creates the run in the store with no owner. Returns false if its id is taken. */
    boolean queue(Execution execution) {
        boolean created = execution.settle(
                Ending.stopped(Stop.release(), execution.history.root, execution.meter.spend(), engine.clock.millis()));
        if (created) {
            dispatcher.queued(execution.run.uid());
        }
        return created;
    }

    /**
     * Waits until the run ends or needs something from outside, and carries it on whenever it has no owner.
     *
     * @param flow null to use whichever flow of that name the runtime knows
     * @param inline whether the caller's thread may execute the run
     * @param first an execution in this process, whose store failure the caller must hear of
     */
    Ending follow(
            StoredRun started,
            @Nullable Flow<?, ?> flow,
            boolean inline,
            @Nullable CompletableFuture<@Nullable Ending> first,
            @Nullable Duration timeout) {
        Semaphore changed = new Semaphore(0);
        Watchers.Watcher watcher = changed::release;
        long deadline = System.nanoTime() + (timeout == null ? Long.MAX_VALUE : TimeUnit.NANOSECONDS.convert(timeout));
        engine.watchers.add(started.uid(), watcher);
        try {
            CompletableFuture<@Nullable Ending> local = first;
            while (!Thread.currentThread().isInterrupted()) {
                changed.drainPermits();
                long pause = engine.poll.toNanos();
                if (!dispatcher.holds(started.uid()) && (local == null || local.isDone())) {
                    Ending ours = local == null ? null : outcomeOf(local);
                    StoredRun run = current(started);
                    boolean resting =
                            !run.status().equals(StoredRun.RUNNING) && !run.claimableAt(engine.clock.millis());
                    Ending ending = resting ? restOf(run, ours) : null;
                    if (ending != null && (engine.closing || !goesOnByItself(ending))) {
                        return ending;
                    }
                    if (engine.closing) {
                        break;
                    }
                    if (ending != null) {
                        pause = Math.min(
                                pause,
                                TimeUnit.MILLISECONDS.toNanos(requireNonNull(run.dueAt()) - engine.clock.millis()));
                    } else {
                        local = carryOn(run, flow, inline);
                        pause = local == null ? pause : 0;
                    }
                }
                if (deadline - System.nanoTime() <= 0) {
                    break;
                }
                var unused = changed.tryAcquire(Math.min(pause, deadline - System.nanoTime()), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            engine.watchers.remove(started.uid(), watcher);
        }
        return Ending.inProgress();
    }

    /** Null if the run is not this runtime's to execute just now. */
    private @Nullable CompletableFuture<@Nullable Ending> carryOn(
            StoredRun seen, @Nullable Flow<?, ?> given, boolean inline) {
        Flow<?, ?> flow = given != null ? given : dispatcher.flow(seen.flow());
        if (flow == null || engine.scheduler != null) {
            return null;
        }
        StoredRun run = seen;
        if (run.owner() != null) {
            dispatcher.freeIfAbandoned(run);
            run = current(run);
        }
        Execution execution = run.claimableAt(engine.clock.millis()) ? dispatcher.claim(run) : null;
        if (execution == null) {
            return null;
        }
        return inline
                ? CompletableFuture.completedFuture(dispatcher.execute(execution, flow, null))
                : dispatcher.executeInBackground(execution, flow, null);
    }

    private boolean goesOnByItself(Ending ending) {
        Long timer = ending.note().timer();
        Long dueAt = ending.dueAt();
        if (timer == null || dueAt == null) {
            return ending.status() == RunStatus.RUNNING;
        }
        boolean skipped = timer != Notes.NEVER && engine.clock.skipTo(Instant.ofEpochMilli(dueAt));
        return skipped || timer - engine.clock.millis() <= SHORT_TIMER.toMillis();
    }

    /** Prefers this process's own record of a failure, which still has the exception. */
    private Ending restOf(StoredRun run, @Nullable Ending ours) {
        Entry entry = engine.store.entries(run.uid(), run.restSequence() - 1, 1).stream()
                .findFirst()
                .orElseThrow(() -> notFound(run));
        Ending stored = Ending.stored(engine.store, entry, run);
        return ours != null
                        && ours.cause() != null
                        && ours.note().reason().equals(stored.note().reason())
                ? ours
                : stored;
    }

    StoredRun current(StoredRun run) {
        return engine.store.get(run.uid()).orElseThrow(() -> notFound(run));
    }

    private static HarnessException notFound(StoredRun run) {
        return new HarnessException("RUN_NOT_FOUND", "Run \"" + run.id() + "\" was deleted.");
    }

    static @Nullable Ending outcomeOf(CompletableFuture<@Nullable Ending> execution) {
        try {
            return execution.join();
        } catch (CompletionException e) {
            throw new StoreException(String.valueOf(requireNonNull(e.getCause()).getMessage()), e.getCause());
        }
    }
}
