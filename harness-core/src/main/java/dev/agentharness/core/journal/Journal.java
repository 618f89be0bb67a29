package dev.agentharness.core.journal;

import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.Snapshot;
import dev.agentharness.core.store.StoredRequest;
import dev.agentharness.core.store.StoredRun;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The writing end of one run's journal, for as long as one owner holds it. Entries become durable in order: soon after
 * {@link #append}, or at once through {@link #flush}. After a commit has failed or met the fence, nothing more is stored.
 */
public final class Journal {
    /** The execution that the journal writes for. */
    public interface Owner {
        int mailSeen();

        void readMail();

        /** Ownership has ended: because the store failed, or with no cause because the run is someone else's. */
        void lost(@Nullable RuntimeException cause);
    }

    /** The most that may be on its way to the store before the run waits for it. */
    private static final long MAX_UNSTORED_ENTRIES = 64;

    private record Closing(Entry entry, Commit.Release release, int mailSeen) {}

    private final Committer committer;
    private final StoredRun run;
    private final Owner owner;
    private final InstantSource clock;

    // Guarded by this.
    private final List<Entry> entries = new ArrayList<>();
    private final List<StoredRequest> opened = new ArrayList<>();
    private final List<String> closed = new ArrayList<>();
    private final List<Snapshot> snapshots = new ArrayList<>();
    private boolean queued;

    private volatile long queuedAt;
    private volatile long last;
    private volatile long stored;
    private volatile @Nullable Closing closing;
    private volatile boolean released;
    private volatile boolean lost;

    /** Continues after entry {@code last}. If that is 0, the first commit creates the run. */
    public Journal(Committer committer, StoredRun run, long last, Owner owner, InstantSource clock) {
        this.committer = committer;
        this.run = run;
        this.last = last;
        this.stored = last;
        this.owner = owner;
        this.clock = clock;
    }

    public long last() {
        return last;
    }

    public Entry append(Draft draft) {
        return append(draft, null, null);
    }

    /** Appends an entry, opening or closing a request in the same commit. */
    public Entry append(Draft draft, @Nullable Function<Entry, StoredRequest> opens, @Nullable String closes) {
        Entry entry;
        synchronized (this) {
            entry = draft.at(last + 1, clock.millis());
            last = entry.sequence();
            entries.add(entry);
            if (opens != null) {
                opened.add(opens.apply(entry));
            }
            if (closes != null) {
                closed.add(closes);
            }
        }
        flushSoon();
        return entry;
    }

    /** Has everything appended so far stored within moments, and waits only if too much is already on its way. */
    public void flushSoon() {
        if (committer.isImmediate() || last - stored > MAX_UNSTORED_ENTRIES) {
            flush();
        } else if (enqueue()) {
            committer.commitSoon();
        }
    }

    /** Takes over entries that are already numbered and timed, to be stored with the next commit. */
    public synchronized void adopt(List<Entry> prefix) {
        entries.addAll(prefix);
        last += prefix.size();
    }

    /** The snapshot is stored with the entries that are waiting, or else with the next one. */
    public synchronized void snapshot(Snapshot snapshot) {
        snapshots.add(snapshot);
    }

    /** Waits until everything appended so far is durable. Returns false if it never will be. */
    public boolean flush() {
        long wanted = last;
        if (stored < wanted) {
            committer.commitUntil(this, () -> stored >= wanted || lost);
        }
        return stored >= wanted;
    }

    /**
     * Stores a last entry and gives the run up, in one commit.
     *
     * @return the entry; null if ownership was lost, or if mail arrived after {@code mailSeen} and the owner must think again
     */
    public @Nullable Entry release(Draft draft, Commit.Release release, int mailSeen) {
        Entry entry = draft.at(last + 1, clock.millis());
        closing = new Closing(entry, release, mailSeen);
        committer.commitUntil(this, () -> closing == null || lost);
        return released ? entry : null;
    }

    /** Whether the store should be showing the run as this owner's. */
    public boolean isHeld() {
        return stored > 0 && !released && !lost;
    }

    /** Called when the store does not show that, although it should have. */
    public void loseUnlessReleasing() {
        if (closing == null) {
            lose(null);
        }
    }

    public void lose(@Nullable RuntimeException cause) {
        if (!released && !lost) {
            // The owner first, so that whoever wakes from flush() finds the run stopped.
            owner.lost(cause);
            lost = true;
        }
    }

    String uid() {
        return run.uid();
    }

    long queuedAt() {
        return queuedAt;
    }

    boolean enqueue() {
        synchronized (this) {
            if (queued) {
                return false;
            }
            queued = true;
            queuedAt = System.nanoTime();
        }
        committer.enqueue(this);
        return true;
    }

    /** Everything that waits, as one commit. It stays here until {@link #applied} says that it is stored. */
    synchronized @Nullable Commit pending() {
        queued = false;
        Closing end = closing;
        if (lost || (entries.isEmpty() && end == null)) {
            return null;
        }
        List<Entry> all = new ArrayList<>(entries);
        if (end != null) {
            all.add(end.entry());
        }
        return new Commit(
                run.uid(),
                run.epoch(),
                end == null ? owner.mailSeen() : end.mailSeen(),
                stored == 0 ? run : null,
                all,
                copy(opened),
                copy(closed),
                copy(snapshots),
                end == null ? null : end.release());
    }

    synchronized void applied(Commit commit) {
        drop(entries, Math.min(entries.size(), commit.entries().size()));
        drop(opened, commit.opened().size());
        drop(closed, commit.closed().size());
        drop(snapshots, commit.snapshots().size());
        stored = commit.last().sequence();
        if (commit.release() != null) {
            released = true;
            closing = null;
        }
    }

    void refused(Commit commit) {
        owner.readMail();
        if (owner.mailSeen() == commit.mailSeen()) {
            lose(null);
            return;
        }
        if (commit.release() != null) {
            closing = null;
        }
        enqueue();
    }

    private static <T> List<T> copy(List<T> list) {
        return list.isEmpty() ? List.of() : List.copyOf(list);
    }

    private static void drop(List<?> list, int count) {
        if (count == list.size()) {
            list.clear();
        } else {
            list.subList(0, count).clear();
        }
    }
}
