package dev.agentharness.core;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.store.StoredRun;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Owns runs for this runtime: claims them, executes them within the cap, and keeps in step with the store. */
final class Dispatcher {
    private static final Logger log = LoggerFactory.getLogger(Dispatcher.class);
    private static final int CLAIMS_AT_ONCE = 32;
    private static final Duration UNREADABLE_RETRY = Duration.ofSeconds(5);

    private final Engine engine;
    private final Map<String, Flow<?, ?>> registered;
    private final Map<String, Flow<?, ?>> flows;
    private final Semaphore slots;
    private final Map<String, Execution> executions = new ConcurrentHashMap<>();

    /** Runs that this runtime owns, or is about to. Any other run in its name was left behind by a failed commit. */
    private final Tally<String> held = new Tally<>();

    private final Thread poller;
    private volatile boolean backlog;
    private volatile boolean claiming;
    private boolean storeWasDown;

    Dispatcher(Engine engine, Map<String, Flow<?, ?>> registered, int maxActiveRuns) {
        this.engine = engine;
        this.registered = new ConcurrentHashMap<>(registered);
        this.flows = new ConcurrentHashMap<>(registered);
        this.slots = new Semaphore(maxActiveRuns);
        this.poller = Threads.platform("harness-dispatch").newThread(this::pollUntilClosed);
    }

    void start() {
        engine.mailPosted = this::mailPosted;
        engine.users.add(engine);
        poller.start();
    }

    void register(Flow<?, ?> flow) {
        addByName(registered, flow);
        flows.put(flow.name(), flow);
        wake();
    }

    static void addByName(Map<String, Flow<?, ?>> flows, Flow<?, ?> flow) {
        Flow<?, ?> other = flows.putIfAbsent(Names.check("A flow name", flow.name()), flow);
        if (other != null && other != flow) {
            throw new IllegalArgumentException("Two flows are named \"" + flow.name() + "\".");
        }
    }

    void know(Flow<?, ?> flow) {
        if (flows.get(flow.name()) != flow && !registered.containsKey(flow.name())) {
            flows.put(Names.check("A flow name", flow.name()), flow);
        }
    }

    @Nullable
    Flow<?, ?> flow(String name) {
        return flows.get(name);
    }

    /** Takes a place under the cap for a run, until {@link #execute} ends or {@link #giveUp} is called. */
    boolean hold(String uid, boolean isNew) {
        // New runs do not overtake queued ones.
        if ((isNew && (backlog || engine.scheduler != null)) || !slots.tryAcquire()) {
            return false;
        }
        held.add(uid);
        return true;
    }

    void giveUp(String uid) {
        held.remove(uid);
        slots.release();
        if (backlog) {
            wake();
        }
    }

    void queued(String uid) {
        backlog = engine.scheduler == null;
        due(uid);
    }

    /** Tells whoever finds owners for runs that this one may need one. */
    void due(String uid) {
        if (engine.scheduler == null) {
            wake();
        } else {
            engine.scheduler.accept(uid);
        }
    }

    /** Returns null, and holds nothing, if there is no room or somebody else was quicker. */
    @Nullable
    Execution claim(StoredRun run) {
        if (!hold(run.uid(), false)) {
            return null;
        }
        Execution execution = null;
        try {
            execution = engine.store
                    .claim(run.uid(), run.epoch(), engine.owner)
                    .map(this::load)
                    .orElse(null);
            return execution;
        } finally {
            if (execution == null) {
                giveUp(run.uid());
            }
        }
    }

    private Execution load(StoredRun claimed) {
        try {
            Execution execution = Execution.load(engine, claimed);
            execution.beginAfterClaim();
            return execution;
        } catch (RuntimeException e) {
            try {
                engine.store.disown(
                        claimed.uid(), claimed.epoch(), Notes.after(engine.clock.millis(), UNREADABLE_RETRY));
            } catch (RuntimeException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    /** See {@link Execution#drive}. The run must be held. */
    @Nullable
    Ending execute(Execution execution, Flow<?, ?> flow, @Nullable Supplier<Ambient> ambient) {
        String uid = execution.run.uid();
        executions.put(uid, execution);
        var unused = execution.over.thenRun(() -> {
            executions.remove(uid, execution);
            giveUp(uid);
            engine.watchers.changed(uid);
        });
        try {
            if (engine.closing) {
                execution.stop(Stop.release());
            }
            return execution.drive(flow, ambient);
        } finally {
            execution.over.complete(false);
        }
    }

    /** The future fails if the store does. */
    CompletableFuture<@Nullable Ending> executeInBackground(
            Execution execution, Flow<?, ?> flow, @Nullable Ambient callers) {
        CompletableFuture<@Nullable Ending> ended = inBackground(
                execution.run,
                () -> executeUnwatched(execution, flow, () -> callers != null ? callers : rebuilt(execution)));
        var unused = execution.over.thenAccept(abandoned -> {
            if (abandoned) {
                ended.complete(null);
            }
        });
        return ended;
    }

    /** On one of the library's threads, where a failure may have no caller to go to. */
    private @Nullable Ending executeUnwatched(Execution execution, Flow<?, ?> flow, Supplier<Ambient> ambient) {
        try {
            return execute(execution, flow, ambient);
        } catch (RuntimeException | Error e) {
            execution.tracing.logging(
                    () -> log.warn("Run \"{}\" was interrupted: {}", execution.run.id(), e.getMessage()));
            throw e;
        }
    }

    private Ambient rebuilt(Execution execution) {
        return Ambient.rebuild(execution.history.start, engine.carriers);
    }

    private CompletableFuture<@Nullable Ending> inBackground(StoredRun run, Supplier<@Nullable Ending> work) {
        CompletableFuture<@Nullable Ending> ended = new CompletableFuture<>();
        engine.spawn(() -> {
            try {
                ended.complete(work.get());
            } catch (RuntimeException | Error e) {

                ended.completeExceptionally(e);
            }
            engine.watchers.changed(run.uid());
        });
        return ended;
    }

    /** Lets the run notice its mail now rather than at the next poll. */
    void mailPosted(String uid) {
        Execution execution = executions.get(uid);
        if (execution != null) {
            execution.inbox.refresh();
        } else {
            due(uid);
        }
        engine.watchers.changed(uid);
    }

    /** Frees a run whose owner is dead, or is this runtime after a failed commit. */
    void freeIfAbandoned(StoredRun run) {
        if (!engine.owner.equals(run.owner())) {
            engine.store.reap(engine.owner);
        } else if (!claiming && !held.contains(run.uid())) {
            engine.store.disown(run.uid(), run.epoch(), engine.clock.millis());
        }
    }

    /** A run with a generated id reaches the store with its first commit. Somebody is looking for it before that. */
    void storeNow(String tenant, String id) {
        executions.values().stream()
                .filter(each -> each.run.id().equals(id) && each.run.tenant().equals(tenant))
                .forEach(each -> each.journal.flush());
    }

    boolean holds(String uid) {
        return held.contains(uid);
    }

    private void wake() {
        LockSupport.unpark(poller);
    }

    void releaseAll() {
        executions.values().forEach(execution -> execution.stop(Stop.release()));
        wake();
    }

    /** For executions that did not stop in time: others may take their runs, and what they still write comes as mail. */
    void fenceAll() {
        for (Execution execution : executions.values()) {
            execution.tracing.logging(() ->
                    log.warn("Run \"{}\" did not stop in time and is left to the next owner", execution.run.id()));
            engine.store.disown(execution.run.uid(), execution.run.epoch(), engine.clock.millis());
        }
    }

    private void pollUntilClosed() {
        try {
            long nextSweep = System.nanoTime();
            while (!engine.closing) {
                boolean sweep = System.nanoTime() - nextSweep >= 0;
                nextSweep = sweep ? System.nanoTime() + engine.poll.toNanos() : nextSweep;
                if (!poll(sweep)) {
                    LockSupport.parkNanos(this, nextSweep - System.nanoTime());
                }
            }
        } finally {
            engine.users.remove(engine);
        }
    }

    /** Returns whether there may be more to claim at once. */
    private boolean poll(boolean sweep) {
        try {
            if (sweep) {
                sweep();
            }
            claiming = true;
            boolean more = engine.scheduler == null && claimDue();
            storeWasDown = false;
            return more;
        } catch (RuntimeException | Error e) {
            if (!storeWasDown) {
                log.warn("Cannot look for runs to carry on, and will keep trying: {}", e.getMessage());
            }
            storeWasDown = true;
            return false;
        } finally {
            claiming = false;
        }
    }

    private void sweep() {
        // Those that were stored before the question is asked, so that their absence from the answer means something.
        Map<String, Execution> expected = new HashMap<>(executions);
        expected.values().forEach(execution -> execution.checkActiveTime(""));
        expected.values().removeIf(execution -> !execution.journal.isHeld());
        for (StoredRun run : engine.store.ownedBy(engine.owner)) {
            Execution execution = expected.get(run.uid());
            if (execution != null && execution.run.epoch() == run.epoch()) {
                expected.remove(run.uid());
                if (run.mail() > execution.inbox.seen()) {
                    execution.inbox.refresh();
                }
            }
            freeIfAbandoned(run);
        }
        expected.values().forEach(execution -> execution.journal.loseUnlessReleasing());
        engine.store.reap(engine.owner);
    }

    private boolean claimDue() {
        int room = Math.min(CLAIMS_AT_ONCE, slots.availablePermits());
        if (room == 0) {
            backlog = true;
            return false;
        }
        List<StoredRun> claimed =
                engine.store.claimDue(Set.copyOf(flows.keySet()), engine.clock.millis(), room, engine.owner);
        backlog = claimed.size() == room;
        for (StoredRun run : claimed) {
            if (hold(run.uid(), false)) {
                var unused = inBackground(run, () -> loadAndExecute(run));
            } else {
                // A caller took the place in the meantime.
                backlog = true;
                engine.store.disown(run.uid(), run.epoch(), requireNonNullElse(run.dueAt(), 0L));
            }
        }
        return claimed.size() == room;
    }

    private @Nullable Ending loadAndExecute(StoredRun claimed) {
        Execution execution;
        try {
            execution = load(claimed);
        } catch (RuntimeException | Error e) {
            giveUp(claimed.uid());
            Tracing.logging(
                    claimed, () -> log.warn("Run \"{}\" could not be loaded: {}", claimed.id(), e.getMessage()));
            throw e;
        }
        return executeUnwatched(execution, requireNonNull(flows.get(claimed.flow())), () -> rebuilt(execution));
    }

    List<Flow<?, ?>> flows() {
        return flows.values().stream().sorted(Comparator.comparing(Flow::name)).toList();
    }
}
