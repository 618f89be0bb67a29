package dev.agentharness.core.journal;

import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.RunStore;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Groups the commits of many runs. A thread that needs its entries stored and finds the store free commits for everyone,
 * so a lone run pays no hand-off between threads. A background thread picks up entries that nobody waits for.
 */
public final class Committer implements AutoCloseable {
    /** How long an entry that nobody waits for may stay, in the hope of sharing a commit. */
    private static final long LINGER_NANOS = 5_000_000;

    private static final int MAX_GROUP = 512;

    private record Waiter(Thread thread, BooleanSupplier satisfied) {}

    private final RunStore store;
    private final Watchers watchers;
    private final boolean immediate;
    private final Queue<Journal> queue = new ConcurrentLinkedQueue<>();
    private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean busy = new AtomicBoolean();
    private final Thread background;
    private volatile boolean idle;
    private volatile boolean closed;

    public Committer(RunStore store, Watchers watchers, ThreadFactory threads) {
        this.store = store;
        this.watchers = watchers;
        this.immediate = !store.durable();
        this.background = threads.newThread(this::commitInBackground);
        if (!immediate) {
            background.start();
        }
    }

    boolean isImmediate() {
        return immediate;
    }

    void enqueue(Journal journal) {
        if (!immediate) {
            queue.add(journal);
        }
    }

    void commitSoon() {
        if (idle) {
            idle = false;
            LockSupport.unpark(background);
        }
    }

    void commitUntil(Journal journal, BooleanSupplier satisfied) {
        if (immediate) {
            synchronized (journal) {
                while (!satisfied.getAsBoolean()) {
                    commit(List.of(journal));
                }
            }
        } else {
            journal.enqueue();
            await(satisfied);
        }
    }

    private void await(BooleanSupplier satisfied) {
        Waiter waiter = new Waiter(Thread.currentThread(), satisfied);
        waiters.add(waiter);
        boolean interrupted = false;
        while (!satisfied.getAsBoolean()) {
            interrupted |= Thread.interrupted();
            if (!lead()) {
                LockSupport.park(this);
            }
        }
        waiters.remove(waiter);
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean lead() {
        if (!busy.compareAndSet(false, true)) {
            return false;
        }
        try {
            Set<Journal> group = new LinkedHashSet<>();
            for (Journal next = queue.poll(); next != null; next = group.size() < MAX_GROUP ? queue.poll() : null) {
                group.add(next);
            }
            commit(group);
        } finally {
            busy.set(false);
            wakeWaiters();
        }
        return true;
    }

    /** Wakes those who have what they wanted, and one who has not, to lead the next commit. */
    private void wakeWaiters() {
        boolean leaderWoken = false;
        for (Waiter waiter : waiters) {
            boolean satisfied = waiter.satisfied().getAsBoolean();
            if ((satisfied || !leaderWoken) && waiter.thread() != Thread.currentThread()) {
                leaderWoken |= !satisfied;
                LockSupport.unpark(waiter.thread());
            }
        }
        if (!queue.isEmpty()) {
            commitSoon();
        }
    }

    private void commit(Collection<Journal> group) {
        List<Journal> journals = new ArrayList<>(group.size());
        List<Commit> commits = new ArrayList<>(group.size());
        boolean[] applied;
        try {
            for (Journal journal : group) {
                Commit commit = journal.pending();
                if (commit != null) {
                    journals.add(journal);
                    commits.add(commit);
                }
            }
            applied = commits.isEmpty() ? new boolean[0] : store.commit(commits);
        } catch (Throwable e) {
            group.forEach(journal -> journal.lose(failure(e)));
            return;
        }
        for (int i = 0; i < applied.length; i++) {
            settle(journals.get(i), commits.get(i), applied[i]);
        }
    }

    private void settle(Journal journal, Commit commit, boolean applied) {
        try {
            if (applied) {
                journal.applied(commit);
                watchers.changed(journal.uid());
            } else {
                journal.refused(commit);
            }
        } catch (Throwable e) {
            journal.lose(failure(e));
        }
    }

    private static RuntimeException failure(Throwable e) {
        return e instanceof StoreException known ? known : new StoreException("The store failed: " + e, e);
    }

    private void commitInBackground() {
        while (!closed) {
            Journal oldest = queue.peek();
            if (oldest == null) {
                idle = true;
                if (queue.isEmpty()) {
                    LockSupport.park(this);
                }
                idle = false;
                // In any case, so that a run which commits for itself does not wake this thread at every step.
                LockSupport.parkNanos(this, LINGER_NANOS);
            } else {
                long early = oldest.queuedAt() + LINGER_NANOS - System.nanoTime();
                if (early > 0 || !lead()) {
                    LockSupport.parkNanos(this, early > 0 ? early : LINGER_NANOS);
                }
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(background);
    }
}
