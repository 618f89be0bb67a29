package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.journal.Draft;
import dev.agentharness.core.journal.Journal;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.StoredRun;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One owner's turn at one run: from creating or claiming it until releasing or losing it. */
final class Execution implements Journal.Owner {
    private static final int MAX_FRUITLESS_TAKEOVERS = 3;

    final Engine engine;
    final StoredRun run;
    final History history;
    final Journal journal;
    final Inbox inbox;
    final Meter meter;
    final Tracing tracing;
    final Map<String, byte[]> snapshots = new ConcurrentHashMap<>();
    /** Completes when the turn ends: with true if the run was failed without waiting for its thread. */
    final CompletableFuture<Boolean> over = new CompletableFuture<>();

    /** What the flow has given its conversation. */
    volatile @Nullable JsonNode turn;

    private final Set<Attempt> reads = ConcurrentHashMap.newKeySet();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile @Nullable Stop stop;
    private volatile @Nullable RuntimeException storeFailure;

    /** The user's thread, if the flow executes on it. */
    private volatile @Nullable Thread borrowed;

    private volatile boolean borrowedWasInterrupted;

    private Execution(Engine engine, StoredRun run, History history, long stored) {
        this.engine = engine;
        this.run = run;
        this.history = history;
        this.journal = new Journal(engine.committer, run, stored, this, engine.clock);
        this.inbox = new Inbox(engine.store, run, command -> stop(Stop.commanded(command)));
        this.tracing = new Tracing(engine.telemetry, run, history.start);
        this.meter = new Meter(history, engine.clock.millis());
    }

    /** For a run that is not in the store yet. It gets there with the first commit. */
    static Execution create(Engine engine, StoredRun run, History history, List<Entry> entries) {
        Execution execution = new Execution(engine, run, history, 0);
        execution.journal.adopt(entries);
        // What a fork inherits was counted for its source.
        history.figures.clear();
        return execution;
    }

    static Execution load(Engine engine, StoredRun run) {
        History history = History.of(History.entries(engine.store, run.uid()));
        Execution execution = new Execution(engine, run, history, history.last.sequence());
        if (run.mail() > 0) {
            execution.inbox.refresh();
        }
        return execution;
    }

    /** Records the claim before any of the flow's code runs, so that a run that kills its owners is found out. */
    void beginAfterClaim() {
        boolean takeover = !history.isAtRest();
        if (takeover && history.fruitlessTakeovers >= MAX_FRUITLESS_TAKEOVERS) {
            stop(Stop.pause(Reason.of(
                    Reason.Kind.CRASH_LOOP,
                    "",
                    "It was taken over " + MAX_FRUITLESS_TAKEOVERS
                            + " times without finishing a step, and may be what kills its owners.")));
        }
        engine.store.snapshots(run.uid()).forEach(snapshot -> snapshots.put(snapshot.path(), snapshot.data()));
        journal.append(
                new Draft(takeover ? EventType.RUN_RECOVERED : EventType.RUN_CONTINUED, "", "", null, null, null));
        journal.flush();
        history.listeners.closeOptional(this);
    }

    /**
     * Executes the flow until the run ends or rests.
     *
     * @param ambient the thread-locals to install; null to use the user's thread as it is
     * @return null if another owner took the run
     * @throws StoreException if the store failed
     */
    @Nullable
    Ending drive(Flow<?, ?> flow, @Nullable Supplier<Ambient> ambient) {
        borrowed = ambient == null ? Thread.currentThread() : null;
        try {
            return drive(() -> ambient == null ? runFlow(flow) : ambient.get().call(() -> runFlow(flow)));
        } finally {
            if (borrowedWasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private @Nullable Ending drive(Callable<Output> flow) {
        Signal signal = null;
        Ending ending = null;
        while (!isLost()) {
            int mailSeen = inbox.seen();
            boolean mayGoOn = ending == null && (signal == null || inbox.ends(signal, engine.clock.millis()));
            if (stop == null && mayGoOn) {
                try {
                    signal = null;
                    ending = Ending.completed(flow.call(), meter.spend());
                } catch (Signal raised) {
                    signal = raised;
                } catch (Throwable thrown) {
                    ending = Ending.failed(thrown, meter.spend());
                }
                continue;
            }
            Ending chosen = choose(ending, mayGoOn ? null : signal);
            if (signal != null && chosen.status() == RunStatus.WAITING) {
                history.questions.withdrawPassedBy(this, signal);
            }
            if (release(chosen, mailSeen)) {
                if (history.usedMailbox) {
                    Deadlocks.checkAfter(engine, run, chosen);
                }
                return chosen;
            }
        }
        throwIfStoreFailed();
        return null;
    }

    /** A cancel overrides everything. A pause or a release does not hold back a run that has ended. */
    private Ending choose(@Nullable Ending ended, @Nullable Signal signal) {
        Stop reason = stop;
        if (ended != null && (reason == null || reason.cause() != Stop.Cause.CANCEL)) {
            return ended;
        }
        if (signal != null && !signal.isStop() && (reason == null || reason.cause() == Stop.Cause.RELEASE)) {
            return Ending.waiting(signal, meter.spend());
        }
        return Ending.stopped(requireNonNull(reason), history.root, meter.spend(), engine.clock.millis());
    }

    private <I, O> Output runFlow(Flow<I, O> flow) throws Exception {
        O output = tracing.pass(() -> new Scope(this, history.root, null)
                .execute(scope -> flow.run(scope.decode(flow.inputType(), history.started), scope)));
        return Output.of(flow, output, engine.limits);
    }

    /** Gives up the run without executing it, as a pending stop demands or else as {@code otherwise} says. */
    boolean settle(@Nullable Ending otherwise) {
        Stop reason = stop;
        boolean obeyStop = reason != null && (otherwise == null || reason.cause() == Stop.Cause.CANCEL);
        Ending ending = obeyStop ? choose(null, null) : otherwise;
        boolean settled = ending == null || release(ending, run.mail());
        throwIfStoreFailed();
        return settled;
    }

    /** Fails the run although its code has not returned. That code can record nothing more. */
    void abandon(String path, Duration limit) {
        stop(Stop.lost());
        try {
            journal.flush();
            journal.lose(null);
            RuntimeException stuck = Failure.of(
                            StepFailedException.TIMEOUT,
                            "It did not finish within " + limit + ", and ignored the interrupt.",
                            path)
                    .thrownAt(path, null);
            engine.store
                    .get(run.uid())
                    .filter(now -> now.epoch() == run.epoch() && engine.owner.equals(now.owner()))
                    .ifPresent(now -> load(engine, now).settle(Ending.failed(stuck, meter.spend())));
        } finally {
            over.complete(true);
        }
    }

    private boolean release(Ending ending, int mailSeen) {
        long active = meter.activeMillis(engine.clock.millis());
        Commit.Turn last = ending.isFinal() && run.conversation() != null
                ? RunConversation.turnOf(this, ending.type() == EventType.RUN_CANCELLED)
                : null;
        boolean released = journal.release(
                        ending.draft(), ending.release(last, history.figures.at(ending, run.flow(), active)), mailSeen)
                != null;
        if (released) {
            tracing.released(ending.status(), active);
        }
        return released;
    }

    /** Closes the request that the message is for, unless it has been replied to. */
    void closeRequest(Notes.Message why) {
        engine.post(run.uid(), why, Uids.requestId(run.uid(), why.target()), true);
    }

    void throwIfStoreFailed() {
        RuntimeException failure = storeFailure;
        if (failure != null) {
            // One failure may have hit many runs, so each caller gets an exception of its own.
            throw new StoreException(
                    "Run \"" + run.id()
                            + "\" was interrupted, and goes on from its last stored step once the store works. "
                            + failure.getMessage(),
                    failure);
        }
    }

    void stop(Stop next) {
        synchronized (stopped) {
            Stop current = stop;
            if (current == null || next.cause().compareTo(current.cause()) > 0) {
                stop = next;
            }
        }
        stopped.countDown();
        if (next.abortsReads()) {
            reads.forEach(Attempt::abort);
        }
    }

    boolean isStopping() {
        return stop != null;
    }

    boolean isGivenUp() {
        Stop reason = stop;
        return reason != null && reason.cause().compareTo(Stop.Cause.CANCEL) >= 0;
    }

    private boolean isLost() {
        Stop reason = stop;
        return reason != null && reason.cause() == Stop.Cause.LOST;
    }

    void checkActiveTime(String path) {
        Reason overtime = meter.overtime(engine.clock.millis(), path);
        if (overtime != null && !engine.replayOnly) {
            stop(Stop.pause(overtime));
        }
    }

    /** Pauses for a short while, or until the execution stops. */
    void pause(Duration delay) {
        try {
            if (!engine.clock.skipTo(engine.clock.instant().plus(delay))) {
                var unused = stopped.await(delay.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            noticeInterrupt(e);
        }
    }

    /** An interrupt of the user's own thread asks for the thread back, so the run is released rather than failed. */
    void noticeInterrupt(Throwable thrown) {
        if ((Thread.interrupted() || thrown instanceof InterruptedException) && Thread.currentThread() == borrowed) {
            borrowedWasInterrupted = true;
            stop(Stop.release());
        }
    }

    void beginRead(Attempt attempt) {
        reads.add(attempt);
        Stop reason = stop;
        if (reason != null && reason.abortsReads()) {
            attempt.abort();
        }
    }

    void endRead(Attempt attempt) {
        reads.remove(attempt);
    }

    @Override
    public int mailSeen() {
        return inbox.seen();
    }

    @Override
    public void readMail() {
        inbox.refresh();
    }

    @Override
    public void lost(@Nullable RuntimeException cause) {
        storeFailure = cause;
        stop(Stop.lost());
    }
}
