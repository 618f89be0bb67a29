package dev.agentharness.core;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunQuery;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What an operator can do to a run, from any process, whether or not that process knows the flow. */
record Controls(Engine engine, Dispatcher dispatcher, Launcher launcher) {
    private static final int DELETIONS_AT_ONCE = 500;

    /** How long a resume waits for a pause that has been asked for to take effect. */
    private static final Duration PAUSE_PATIENCE = Duration.ofSeconds(30);

    /** Returns false if the run was already over. */
    boolean command(StoredRun seen, Notes.Message.Kind command) {
        if (!engine.post(seen.uid(), Notes.Message.bare(command, 0), null, false)) {
            return false;
        }
        dispatcher.mailPosted(seen.uid());
        // An owner finds the message by itself. A run with none is changed here; the epoch keeps that atomic.
        StoredRun run = withoutDeadOwner(seen);
        while (run.owner() == null
                && !run.finished()
                && (run.dueAt() != null || command == Notes.Message.Kind.CANCEL)
                && !Execution.load(engine, run).settle(null)) {
            run = launcher.current(seen);
        }
        if (command == Notes.Message.Kind.CANCEL) {
            Deadlocks.checkAfterLeaving(engine, seen);
        }
        return true;
    }

    void resume(StoredRun seen, RunOptions options) {
        Notes.Resume resume = new Notes.Resume(options.bounds, options.changedStepsAllowed);
        if (Inbox.hasUnread(engine.store, launcher.current(seen), Notes.Message.Kind.PAUSE)) {
            launcher.follow(seen, null, false, null, PAUSE_PATIENCE);
        }
        while (true) {
            StoredRun run = launcher.current(seen);
            if (run.owner() != null || run.finished() || run.dueAt() != null) {
                throw new HarnessException(
                        "NOT_RESUMABLE",
                        "Run \"" + run.id() + "\" is " + run.status()
                                + ". A run can be resumed when it is PAUSED or FAILED.");
            }
            Execution execution = Execution.load(engine, run);
            if (execution.settle(Ending.resumed(resume, execution.meter.spend(), engine.clock.millis()))) {
                dispatcher.due(run.uid());
                return;
            }
        }
    }

    void delete(StoredRun seen) {
        if (engine.store.get(seen.uid()).isEmpty()) {
            return;
        }
        withoutDeadOwner(seen);
        if (engine.store.delete(List.of(seen.uid())) == 0
                && engine.store.get(seen.uid()).isPresent()) {
            throw new HarnessException(
                    "RUN_IN_PROGRESS",
                    "Run \"" + seen.id() + "\" is executing. Cancel it and wait for its result first.");
        }
        engine.watchers.changed(seen.uid());
        if (!seen.finished()) {
            Deadlocks.checkAfterLeaving(engine, seen);
        }
    }

    /** An open turn has read the earlier ones, and may append a summary of them when it ends. */
    void deleteConversation(String tenant, String id) {
        RunStore store = engine.store;
        // Looks again afterwards, for a turn that began in between.
        do {
            store.openRun(tenant, id).ifPresent(launcher::makeWay);
            store.deleteTurns(tenant, id);
        } while (store.openRun(tenant, id).isPresent()
                || !store.turns(tenant, id).isEmpty());
    }

    long deleteFinished(Duration age) {
        Instant cutoff = engine.clock.instant().minus(age);
        long deleted = 0;
        for (RunStatus status : List.of(RunStatus.COMPLETED, RunStatus.CANCELLED)) {
            String below = Uids.boundary(cutoff.plusMillis(1));
            List<StoredRun> page;
            do {
                page = engine.store.list(new RunQuery(null, null, null, status.name(), null, below, DELETIONS_AT_ONCE));
                deleted += engine.store.delete(page.stream()
                        .filter(run -> run.updatedAt() <= cutoff.toEpochMilli())
                        .map(StoredRun::uid)
                        .toList());
                below = page.isEmpty() ? below : page.get(page.size() - 1).uid();
            } while (page.size() == DELETIONS_AT_ONCE);
        }
        return deleted;
    }

    StoredRun fork(StoredRun source, long sequence, @Nullable JsonNode replacement, String newId) {
        if (replacement != null) {
            byte[] json = engine.limits.encode("The replacement", JsonType.of(JsonNode.class), replacement);
            Flow<?, ?> flow = dispatcher.flow(source.flow());
            if (sequence == 1 && flow != null) {
                checkInput(flow.inputType(), json);
            }
        }
        List<Entry> prefix = Forks.prefix(History.entries(engine.store, source.uid()), sequence, replacement);
        long now = engine.clock.millis();
        StoredRun run = StoredRun.created(
                engine.uids.next(now),
                source.tenant(),
                Names.check("A run id", newId),
                source.flow(),
                engine.owner,
                now);
        if (!launcher.queue(Execution.create(engine, run, History.of(prefix), prefix))) {
            throw new HarnessException(
                    "RUN_ID_TAKEN", "There is already a run \"" + newId + "\". Give the fork a new id.");
        }
        return run;
    }

    private static <I> void checkInput(JsonType<I> type, byte[] json) {
        type.validate(type.decode(json));
    }

    private StoredRun withoutDeadOwner(StoredRun seen) {
        StoredRun run = launcher.current(seen);
        if (run.owner() == null) {
            return run;
        }
        dispatcher.freeIfAbandoned(run);
        return launcher.current(seen);
    }
}
