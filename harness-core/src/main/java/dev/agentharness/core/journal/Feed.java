package dev.agentharness.core.journal;

import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.event.Subscription;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers one run's events to one listener, on a thread of its own. It reads stored entries behind a cursor, so a slow
 * listener falls behind without holding anything up, and the run may be executing in any process.
 */
public final class Feed implements Subscription, Watchers.Watcher {
    private static final Logger log = LoggerFactory.getLogger(Feed.class);
    private static final int PAGE = 256;
    private static final int MAX_WAITING_TEXT = 10_000;

    private static final int FEW_LISTENERS = 8;
    private static final long PAUSE_AFTER_READ_NANOS = 10_000_000;
    private static final long PAUSE_PER_LISTENER_NANOS = 1_000_000;

    private final RunStore store;
    private final Watchers watchers;
    private final String uid;
    private final Consumer<RunEvent> listener;
    private final Function<Entry, RunEvent> toEvent;
    private final Duration poll;
    private final BooleanSupplier runtimeClosed;

    private final Semaphore wake = new Semaphore(0);
    private final BlockingQueue<RunEvent> text = new LinkedBlockingQueue<>(MAX_WAITING_TEXT);
    private final Set<String> overflowed = ConcurrentHashMap.newKeySet();
    private final Queue<CompletableFuture<Boolean>> catchingUp = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile boolean changed = true;

    // The delivering thread's own.
    private final Set<String> streaming = new HashSet<>();
    private long cursor;

    public Feed(
            RunStore store,
            Watchers watchers,
            String uid,
            long after,
            Consumer<RunEvent> listener,
            Function<Entry, RunEvent> toEvent,
            Duration poll,
            BooleanSupplier runtimeClosed) {
        this.toEvent = toEvent;
        this.store = store;
        this.watchers = watchers;
        this.uid = uid;
        this.cursor = after;
        this.listener = listener;
        this.poll = poll;
        this.runtimeClosed = runtimeClosed;
    }

    public Subscription start(Executor executor) {
        watchers.add(uid, this);
        executor.execute(this::deliverUntilEnded);
        return this;
    }

    @Override
    public void changed() {
        if (!changed) {
            changed = true;
            wake.release();
        }
    }

    @Override
    public void streamed(RunEvent event) {
        if (!overflowed.contains(event.path()) && !text.offer(event)) {
            overflowed.add(event.path());
        }
        wake.release();
    }

    @Override
    public void catchUp() {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        catchingUp.add(done);
        changed = true;
        wake.release();
        CompletableFuture.anyOf(done, ended).join();
    }

    @Override
    public void close() {
        watchers.remove(uid, this);
        ended.complete(true);
        wake.release();
    }

    private void deliverUntilEnded() {
        try {
            boolean quiet = true;
            while (!ended.isDone() && !runtimeClosed.getAsBoolean()) {
                wake.drainPermits();
                boolean reads = changed || quiet;
                if (reads) {
                    changed = false;
                    readStore(quiet);
                }
                deliverText();
                // A busy run's events are read in batches, which grow with its listeners since each reads for itself.
                LockSupport.parkNanos((reads ? PAUSE_AFTER_READ_NANOS : 0)
                        + PAUSE_PER_LISTENER_NANOS * Math.max(0, watchers.count(uid) - FEW_LISTENERS));
                quiet = !ended.isDone() && !wake.tryAcquire(poll.toNanos(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            close();
        }
    }

    private void readStore(boolean checkRun) {
        List<CompletableFuture<Boolean>> waiting =
                Stream.generate(catchingUp::poll).takeWhile(Objects::nonNull).toList();
        try {
            boolean over = checkRun && store.get(uid).map(StoredRun::finished).orElse(true);
            List<Entry> page;
            do {
                page = store.entries(uid, cursor, PAGE);
                page.forEach(this::deliver);
            } while (page.size() == PAGE && !ended.isDone());
            if (over) {
                close();
            }

            waiting.forEach(done -> done.complete(true));
        } catch (StoreException e) {
            // The cursor has not moved, so the next look loses nothing.
            log.debug("Could not read events: {}", e.getMessage());

            waiting.forEach(done -> done.completeExceptionally(e));
        }
    }

    private void deliver(Entry entry) {
        deliverText();
        if (entry.path().isEmpty() && !streaming.isEmpty()) {
            // The run changed hands or stopped in mid-stream.
            streaming.clear();
            reset("");
        }
        streaming.remove(entry.path());
        cursor = entry.sequence();
        tell(toEvent.apply(entry));
        if (entry.type() == EventType.RUN_COMPLETED || entry.type() == EventType.RUN_CANCELLED) {
            close();
        }
    }

    private void deliverText() {
        for (RunEvent next = text.peek(); next != null && next.sequence() <= cursor; next = text.peek()) {
            text.remove();
            if (!overflowed.contains(next.path())) {
                streaming.add(next.path());
                tell(next);
            } else if (streaming.remove(next.path())) {
                // Text with a hole is worse than none, and the step's result will hold all of it.
                reset(next.path());
            }
        }
    }

    private void reset(String path) {
        tell(new RunEvent(cursor, EventType.TEXT_RESET, path, "", Instant.now(), null, null, null));
    }

    private void tell(RunEvent event) {
        try {
            if (!ended.isDone()) {
                listener.accept(event);
            }
        } catch (RuntimeException e) {
            log.warn("A listener threw on event {} and was unsubscribed", event, e);
            close();
        }
    }
}
