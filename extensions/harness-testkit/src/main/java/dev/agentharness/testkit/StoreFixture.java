package dev.agentharness.testkit;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.Mail;
import dev.agentharness.core.store.RunQuery;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRequest;
import dev.agentharness.core.store.StoredRun;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** An open store with one owner, and short ways to fill it. */
abstract class StoreFixture {
    static final long NOW = 1_000;
    static final RunQuery ALL = new RunQuery(null, null, null, null, null, null, 100);
    static final Commit.Release WAITING = new Commit.Release("WAITING", 5_000L, false);
    static final Commit.Release HELD = new Commit.Release("PAUSED", null, false);
    static final Commit.Release FINISHED = new Commit.Release("COMPLETED", null, true);

    @SuppressWarnings("NullAway.Init") // Set before each test.
    RunStore store;

    String owner = "";

    abstract RunStore open();

    @BeforeEach
    final void openStore() {
        store = open();
        owner = store.register();
    }

    @AfterEach
    final void closeStore() {
        store.close();
    }

    /** Four threads, each with a store of its own, start together. */
    final <T> List<T> race(Function<RunStore, T> action) {
        List<RunStore> others = Stream.generate(this::open).limit(4).toList();
        CompletableFuture<Boolean> go = new CompletableFuture<>();
        List<CompletableFuture<T>> results = others.stream()
                .map(other -> go.thenApplyAsync(started -> action.apply(other), task -> new Thread(task).start()))
                .toList();
        go.complete(true);
        try {
            return results.stream().map(CompletableFuture::join).toList();
        } finally {
            others.forEach(RunStore::close);
        }
    }

    final StoredRun create(String uid) {
        assertTrue(commit(creation(uid, "", "id-" + uid, null)));
        return get(uid);
    }

    final Commit creation(String uid, String tenant, String id, Commit.@Nullable Release release) {
        StoredRun run = StoredRun.created(uid, tenant, id, "flow", owner, NOW);
        return new Commit(uid, run.epoch(), 0, run, List.of(entry(1)), List.of(), List.of(), List.of(), release);
    }

    static Commit change(StoredRun run, long sequence, List<StoredRequest> opened, Commit.@Nullable Release release) {
        return new Commit(
                run.uid(),
                run.epoch(),
                run.mail(),
                null,
                List.of(entry(sequence)),
                opened,
                List.of(),
                List.of(),
                release);
    }

    final boolean commit(Commit commit) {
        return store.commit(List.of(commit))[0];
    }

    final StoredRun get(String uid) {
        return store.get(uid).orElseThrow();
    }

    static Entry entry(long sequence) {
        return new Entry(
                sequence, EventType.STEP_DONE, "step-" + sequence, "step", sequence, null, new byte[] {'1'}, null);
    }

    static StoredRequest request(String id, String uid, long sequence) {
        return new StoredRequest(id, uid, sequence, 1, Long.MAX_VALUE);
    }

    static Mail mail(String uid, @Nullable String closes) {
        return new Mail(uid, new byte[] {'1'}, NOW, closes, closes != null);
    }

    static List<String> uids(List<StoredRun> runs) {
        return runs.stream().map(StoredRun::uid).toList();
    }
}
