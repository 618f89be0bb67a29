package dev.agentharness.testkit;

import dev.agentharness.core.Effect;
import dev.agentharness.core.StepContext;
import dev.agentharness.core.StepInterceptor;
import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.ForwardingStore;
import dev.agentharness.core.store.Mail;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A runtime's view of a store and of its steps, which dies at a chosen point: after that it stores and starts nothing. */
final class Crash extends ForwardingStore implements StepInterceptor {
    enum When {
        BEFORE_COMMIT,
        AFTER_COMMIT,
        BEFORE_EFFECT,
        AFTER_EFFECT
    }

    /** At the given commit or write, counted from 1. */
    record Point(When when, int number) {}

    /** An execution of a write's body. {@code returned} is false if it threw. */
    record Written(String path, Effect effect, String key, boolean returned) {}

    final List<Written> writes = new CopyOnWriteArrayList<>();

    /** What the dying runtime knew about its writes and could not store. */
    final List<Mail> lastWords = new CopyOnWriteArrayList<>();

    private final @Nullable Point point;
    private final AtomicInteger commits = new AtomicInteger();
    private final AtomicInteger started = new AtomicInteger();
    private volatile @Nullable String diedAt;

    Crash(RunStore store, @Nullable Point point) {
        super(store);
        this.point = point;
    }

    @Nullable
    String diedAt() {
        return diedAt;
    }

    /** Every point that this runtime passed. */
    List<Point> points() {
        return Stream.of(When.values())
                .flatMap(when -> IntStream.rangeClosed(1, (when.name().endsWith("COMMIT") ? commits : started).get())
                        .mapToObj(number -> new Point(when, number)))
                .toList();
    }

    @Override
    public synchronized boolean[] commit(List<Commit> group) {
        int number = commits.incrementAndGet();
        String what = "the commit of " + group.get(0).last().toEvent();
        reach(When.BEFORE_COMMIT, number, "before " + what);
        checkAlive();
        boolean[] applied = super.commit(group);
        reach(When.AFTER_COMMIT, number, "after " + what);
        checkAlive();
        return applied;
    }

    @Override
    public @Nullable Object around(StepContext step, Callable<@Nullable Object> next) throws Exception {
        checkAlive();
        if (step.effect() == Effect.READ_ONLY) {
            return next.call();
        }
        int number = started.incrementAndGet();
        reach(When.BEFORE_EFFECT, number, "in the write " + step.path() + ", before its effect");
        checkAlive();
        boolean returned = false;
        try {
            Object result = next.call();
            returned = true;
            return result;
        } finally {
            writes.add(new Written(step.path(), step.effect(), step.idempotencyKey(), returned));
            reach(When.AFTER_EFFECT, number, "in the write " + step.path() + ", after its effect");
        }
    }

    @Override
    public boolean post(Mail mail) {
        if (diedAt != null && !mail.onlyIfOpen() && mail.closes() != null) {
            lastWords.add(mail);
        }
        checkAlive();
        return super.post(mail);
    }

    @Override
    public Optional<StoredRun> get(String uid) {
        checkAlive();
        return super.get(uid);
    }

    @Override
    public List<StoredRun> claimDue(Set<String> flows, long now, int limit, String owner) {
        // The trial's own thread carries the run on, so that its commits come in the same order every time.
        return List.of();
    }

    @Override
    public void disown(String uid, long epoch, long dueAt) {
        checkAlive();
        super.disown(uid, epoch, dueAt);
    }

    private void reach(When when, int number, String description) {
        if (diedAt == null && new Point(when, number).equals(point)) {
            diedAt = description;
        }
    }

    private void checkAlive() {
        if (diedAt != null) {
            throw new StoreException("Simulated crash " + diedAt);
        }
    }
}
