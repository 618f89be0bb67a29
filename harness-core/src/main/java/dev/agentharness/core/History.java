package dev.agentharness.core;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a run's stored journal adds up to. */
final class History {
    private static final int PAGE = 2_000;

    final StepNode root = StepNode.root();
    final RunFigures figures = new RunFigures();
    final Listeners listeners = new Listeners();
    final Questions questions = new Questions();
    final Entry started;
    final Notes.Start start;
    Entry last;
    Bounds bounds;
    Spend spend = Spend.NONE;
    long activeMillis;

    /** Takeovers since a step last finished. */
    int fruitlessTakeovers;

    /** Whether it has waited for a message or a reply, or its code has now reached for the mailbox. */
    volatile boolean usedMailbox;

    private @Nullable Failure failure;

    History(Entry started, Notes.Start start) {
        this.started = started;
        this.start = start;
        this.last = started;
        this.bounds = start.bounds();
    }

    static List<Entry> entries(RunStore store, String uid) {
        List<Entry> all = new ArrayList<>();
        for (int before = -PAGE; all.size() - before == PAGE; ) {
            before = all.size();
            all.addAll(store.entries(uid, before, PAGE));
        }
        return all;
    }

    static History of(List<Entry> entries) {
        if (entries.isEmpty()) {
            throw new HarnessException("RUN_NOT_FOUND", "The run was deleted.");
        }
        History history = new History(entries.get(0), Notes.read(entries.get(0), Notes.Start.class));
        entries.subList(1, entries.size()).forEach(history::add);
        return history;
    }

    /** Whether the last owner gave the run up, as opposed to vanishing. */
    boolean isAtRest() {
        return switch (last.type()) {
            case RUN_QUEUED, RUN_WAITING, RUN_PAUSED, RUN_RESUMED, RUN_FAILED, RUN_COMPLETED, RUN_CANCELLED -> true;
            default -> false;
        };
    }

    private void add(Entry entry) {
        if (!isAtRest() && !comesAfterAGap(entry)) {
            activeMillis += Math.max(0, entry.time() - last.time());
        }
        last = entry;

        if (entry.path().isEmpty()) {
            addToRun(entry);
            if (isAtRest()) {
                figures.clear();
            }
        } else {
            addToStep(entry);
        }
    }

    /** A takeover, a fork's start and an operator's pause may come long after anything executed. */
    private static boolean comesAfterAGap(Entry entry) {
        return switch (entry.type()) {
            case RUN_RECOVERED, RUN_QUEUED -> true;
            case RUN_PAUSED -> Notes.read(entry, Notes.Rest.class).reason().kind() == Reason.Kind.OPERATOR;
            default -> false;
        };
    }

    private void addToRun(Entry entry) {
        switch (entry.type()) {
            case RUN_RECOVERED -> fruitlessTakeovers++;
            case RUN_FAILED -> failure = Notes.read(entry, Notes.Rest.class).failure();
            case RUN_RESUMED ->
                resume(requireNonNull(Notes.read(entry, Notes.Rest.class).resume()));
            default -> {}
        }
    }

    private void resume(Notes.Resume resume) {
        bounds = requireNonNullElse(resume.bounds(), bounds);
        fruitlessTakeovers = 0;
        if (failure != null) {
            root.reopenInside(failure, false);
            failure = null;
        }
        if (resume.changedStepsAllowed()) {
            root.makeOptional(any -> true);
        }
    }

    private void addToStep(Entry entry) {
        StepNode node = root;
        for (String segment : entry.path().split("/", -1)) {
            node = node.child(segment);
        }
        node.apply(entry);
        if (entry.type() == EventType.ASKED && !entry.label().equals(Waits.ASK)) {
            usedMailbox = true;
        }
        if (node.result != null || entry.type() == EventType.OUTCOME_UNKNOWN) {
            fruitlessTakeovers = 0;
        }
        Notes.Outcome note = entry.detail() == null || entry.type() == EventType.WRITE_STARTED
                ? null
                : Notes.read(entry, Notes.Outcome.class);
        figures.add(entry.type(), entry.path(), entry.label(), note);
        if (entry.label().equals(ScopeMailbox.RECEIVE)) {
            listeners.add(node, entry, note);
        } else if (entry.label().equals(Waits.ASK)) {
            questions.add(node, entry);
        }
        if (note != null && note.spend() != null) {
            spend = spend.plus(note.spend());
        }
    }
}
