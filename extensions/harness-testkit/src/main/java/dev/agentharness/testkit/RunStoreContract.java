package dev.agentharness.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunQuery;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.Snapshot;
import dev.agentharness.core.store.StoredRun;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** What every {@link RunStore} must do. Extend it in a JUnit test and implement {@link #open()}. */
public abstract class RunStoreContract extends StoreFixture {
    /** Opens the store. Each test starts with no data, and stores that one test opens share theirs. */
    @Override
    protected abstract RunStore open();

    @Nested
    final class Letters extends LettersContract {
        @Override
        RunStore open() {
            return RunStoreContract.this.open();
        }
    }

    @Nested
    final class Figures extends FiguresContract {
        @Override
        RunStore open() {
            return RunStoreContract.this.open();
        }
    }

    @Test
    final void entriesComeBackInOrderByteForByteFromAnotherStore() {
        byte[] binary = new byte[300_000];
        new Random(1).nextBytes(binary);
        StoredRun run = create("a");
        assertTrue(commit(Commit.of(
                "a",
                run.epoch(),
                0,
                List.of(new Entry(2, EventType.STEP_DONE, "节点/'x'", "l", 7, new byte[] {0}, binary, null), entry(3)))));

        try (RunStore other = open()) {
            List<Entry> read = other.entries("a", 1, 1);
            assertEquals(
                    List.of(2L, EventType.STEP_DONE, "节点/'x'", "l", 7L),
                    read.stream()
                            .flatMap(e -> Stream.of(e.sequence(), e.type(), e.path(), e.label(), e.time()))
                            .toList());
            assertArrayEquals(new byte[] {0}, read.get(0).arguments());
            assertArrayEquals(binary, read.get(0).value());
            assertNull(read.get(0).detail());
            assertEquals(3, other.entries("a", 0, Integer.MAX_VALUE).size());
            assertEquals(Optional.of(run), other.find("", "id-a"));
        }
    }

    @Test
    final void anIdIsUniqueWithinItsTenantUntilItIsDeleted() {
        boolean[] applied = store.commit(List.of(creation("a", "t1", "x", FINISHED), creation("b", "t2", "x", null)));
        assertArrayEquals(new boolean[] {true, true}, applied);

        assertFalse(commit(creation("c", "t1", "x", FINISHED)));
        assertEquals(List.of(), store.entries("c", 0, 9));
        assertEquals(1, store.delete(List.of("a", "b", "absent")), "a run with an owner is not deleted");
        assertEquals(List.of(), store.entries("a", 0, 9));
        assertTrue(commit(creation("c", "t1", "x", null)));
    }

    @Test
    final void anOldOwnerIsFencedWithoutHarmToTheRestOfItsGroup() {
        StoredRun stale = create("a");
        StoredRun sound = create("b");
        store.disown("a", stale.epoch(), NOW);
        assertFalse(commit(Commit.of("a", stale.epoch(), 0, List.of(entry(2)))));
        StoredRun taken = store.claimDue(Set.of("flow"), NOW, 9, "other").get(0);

        boolean[] applied = store.commit(List.of(
                change(stale, 2, List.of(request("q", "a", 2)), FINISHED),
                Commit.of("b", sound.epoch(), 0, List.of(entry(2), entry(3)))));

        assertArrayEquals(new boolean[] {false, true}, applied);
        assertEquals(Optional.of(taken), store.get("a"));
        assertEquals(1, store.entries("a", 0, 9).size());
        assertEquals(Optional.empty(), store.request("q"));
        store.disown("a", stale.epoch(), NOW);
        assertTrue(commit(Commit.of("a", taken.epoch(), 0, List.of(entry(2)))));
    }

    @Test
    final void ofTwoCommitsForOneRunThatOfItsCurrentEpochIsApplied() {
        for (Commit.@Nullable Release release : Arrays.asList(null, FINISHED)) {
            for (boolean staleFirst : List.of(true, false)) {
                StoredRun stale = create(staleFirst + "-" + (release == null));
                store.disown(stale.uid(), stale.epoch(), NOW);
                StoredRun current =
                        store.claim(stale.uid(), stale.epoch() + 1, owner).orElseThrow();
                Commit old = change(stale, 2, List.of(), release);
                Commit sound = change(current, 2, List.of(), null);

                assertArrayEquals(
                        new boolean[] {!staleFirst, staleFirst},
                        store.commit(staleFirst ? List.of(old, sound) : List.of(sound, old)));
                assertEquals(current, get(stale.uid()));
            }
        }
    }

    @Test
    final void eachCommitOfALargeGroupIsAppliedOrRefusedWhole() {
        Random random = new Random(7);
        List<Commit> group = new ArrayList<>();
        boolean[] expected = new boolean[40];
        for (int i = 0; i < expected.length; i++) {
            StoredRun run = create("run-" + i);
            int fate = random.nextInt(4);
            if (fate == 0) {
                store.disown(run.uid(), run.epoch(), NOW);
            } else if (fate == 1) {
                assertTrue(store.post(mail(run.uid(), null)));
            }
            expected[i] = fate > 1;
            List<Entry> entries = LongStream.range(2, 3 + random.nextInt(20))
                    .mapToObj(StoreFixture::entry)
                    .toList();
            group.add(new Commit(
                    run.uid(),
                    run.epoch(),
                    0,
                    null,
                    entries,
                    List.of(),
                    List.of(),
                    List.of(),
                    random.nextBoolean() ? FINISHED : null));
        }

        assertArrayEquals(expected, store.commit(group));
        for (int i = 0; i < expected.length; i++) {
            Commit commit = group.get(i);
            assertEquals(
                    expected[i] ? commit.entries().size() : 0,
                    store.entries(commit.uid(), 1, 99).size());
            assertEquals(
                    expected[i] && commit.release() != null, get(commit.uid()).finished());
        }
    }

    @Test
    final void aReleaseEndsOwnershipAndTheRunIsClaimedWhenDue() {
        StoredRun run = create("a");
        assertTrue(commit(change(run, 2, List.of(), WAITING)));
        StoredRun parked = get("a");

        assertEquals(
                new StoredRun(
                        "a", "", "id-a", "flow", "WAITING", null, parked.epoch(), 5_000L, false, 2, 0, 0, NOW, 2, null),
                parked);
        assertFalse(commit(Commit.of("a", run.epoch(), 0, List.of(entry(3)))));
        assertEquals(List.of(), store.claimDue(Set.of("flow"), 4_999, 9, owner));
        assertEquals(List.of(), store.claimDue(Set.of("another"), 5_000, 9, owner));
        assertEquals(Optional.empty(), store.claim("a", run.epoch(), owner));
        assertEquals(List.of(), store.due(Set.of("flow"), 4_999, 9));
        assertEquals(List.of(), store.due(Set.of("another"), 5_000, 9));
        assertEquals(List.of("a"), store.due(Set.of("flow"), 5_000, 9));
        assertEquals(store.claimDue(Set.of("another", "flow"), 5_000, 9, owner), store.ownedBy(owner));
        assertEquals(List.of(), store.due(Set.of("flow"), 5_000, 9));
        assertEquals(StoredRun.RUNNING, get("a").status());
        assertEquals(Optional.empty(), store.claim("a", get("a").epoch(), "other"));
    }

    @Test
    final void unseenMailRefusesEveryCommit() {
        StoredRun run = create("a");
        assertTrue(store.post(mail("a", null)));

        assertFalse(commit(Commit.of("a", run.epoch(), 0, List.of(entry(2)))));
        assertFalse(commit(change(run, 2, List.of(), WAITING)));
        assertTrue(commit(change(get("a"), 2, List.of(), WAITING)));
        assertEquals(1, get("a").mailRead());
    }

    @Test
    final void mailWakesAWaitingRunButNotAHeldOneAndIsRefusedByAFinishedOne() {
        store.commit(List.of(
                creation("a", "", "a", WAITING), creation("b", "", "b", HELD), creation("c", "", "c", FINISHED)));

        assertEquals(
                List.of(true, true, true, false, false),
                Stream.of("a", "a", "b", "c", "absent")
                        .map(uid -> store.post(mail(uid, null)))
                        .toList());
        assertEquals(List.of("a"), uids(store.claimDue(Set.of("flow"), NOW, 9, owner)));
        assertEquals("PAUSED", get("b").status());
        assertEquals(1, store.inbox("a", 1).size());
        assertArrayEquals(new byte[] {'1'}, store.inbox("b", 0).get(0));
    }

    @Test
    final void ofManyRepliesAtOnceOneWins() {
        commit(change(create("a"), 2, List.of(request("q", "a", 2)), WAITING));
        assertEquals(Optional.of(request("q", "a", 2)), store.request("q"));

        assertEquals(
                1,
                race(other -> other.post(mail("a", "q"))).stream()
                        .filter(won -> won)
                        .count());
        assertEquals(1, get("a").mail());
        assertEquals(Optional.empty(), store.request("q"));
    }

    @Test
    final void eachDueRunIsClaimedByOneOfManyOwners() {
        store.commit(IntStream.range(0, 40)
                .mapToObj(i -> creation("r" + i, "", "r" + i, WAITING))
                .toList());

        List<String> claimed = new ArrayList<>();
        race(other -> other.claimDue(Set.of("flow"), 5_000, 7, other.register()))
                .forEach(runs -> claimed.addAll(uids(runs)));
        claimed.addAll(uids(store.claimDue(Set.of("flow"), 5_000, 40, owner)));

        assertEquals(40, claimed.size());
        assertEquals(40, Set.copyOf(claimed).size());
    }

    @Test
    final void theRunsOfARetiredOwnerAreReapedAndThoseOfALiveOneAreNot() {
        StoredRun run = create("a");
        try (RunStore other = open()) {
            String reaper = other.register();
            other.reap(reaper);
            assertEquals(run, get("a"));
            assertFalse(other.hasEnded(owner));

            store.retire(owner);
            other.reap(reaper);

            assertTrue(get("a").claimableAt(NOW));
            assertNotEquals(run.epoch(), get("a").epoch());
        }
    }

    @Test
    final void snapshotsReplaceEachOtherAndGoWithRequestsWhenTheRunFinishes() {
        StoredRun run = create("a");
        for (int i = 2; i <= 3; i++) {
            commit(new Commit(
                    "a",
                    run.epoch(),
                    0,
                    null,
                    List.of(entry(i)),
                    List.of(request("q" + i, "a", i)),
                    List.of("q" + (i - 1)),
                    List.of(new Snapshot("p", new byte[] {(byte) i})),
                    null));
        }
        assertEquals(
                List.of((byte) 3),
                store.snapshots("a").stream()
                        .map(snapshot -> snapshot.data()[0])
                        .toList());
        assertEquals(List.of(request("q3", "a", 3)), store.requests(ALL, "", 0));

        commit(change(run, 4, List.of(), FINISHED));

        assertEquals(List.of(), store.snapshots("a"));
        assertEquals(List.of(), store.requests(ALL, "", 0));
    }

    @Test
    final void runsAndRequestsAreFilteredAndPaged() {
        store.commit(List.of(
                creation("a", "t1", "1", HELD),
                creation("b", "t2", "1", null),
                creation("c", "t1", "2", null),
                creation("d", "t1", "3", HELD)));
        commit(change(get("b"), 2, List.of(request("b2", "b", 2)), null));
        commit(change(get("c"), 2, List.of(request("c1", "c", 1), request("c2", "c", 2)), null));

        assertEquals(List.of("d", "c"), uids(store.list(new RunQuery("t1", null, "flow", null, null, null, 2))));
        assertEquals(List.of("d", "a"), uids(store.list(new RunQuery(null, null, null, "PAUSED", null, null, 9))));
        assertEquals(List.of("c", "b"), uids(store.list(new RunQuery(null, null, null, null, "a", "d", 9))));
        assertEquals(List.of("b", "a"), uids(store.list(new RunQuery(null, "1", null, null, null, null, 9))));
        assertEquals(List.of(request("c2", "c", 2)), store.requests(ALL, "c", 1));
        assertEquals(
                List.of(request("c1", "c", 1)),
                store.requests(new RunQuery("t1", null, null, null, null, null, 1), "", 0));
    }

    @Test
    final void aConversationHasOneOpenRunAndKeepsTheTurnsThatRunsAppendAsTheyFinish() {
        BiFunction<String, String, Boolean> begin = (uid, tenant) -> commit(new Commit(
                uid,
                1,
                0,
                StoredRun.created(uid, tenant, uid, "flow", owner, NOW).inConversation("chat"),
                List.of(entry(1)),
                List.of(),
                List.of(),
                List.of(),
                null));
        for (String uid : List.of("a", "b")) {
            assertTrue(begin.apply(uid, "t"));
            assertFalse(begin.apply("rival", "t"));
            assertEquals(store.get(uid), store.openRun("t", "chat"));
            assertTrue(commit(change(
                    get(uid),
                    2,
                    List.of(),
                    new Commit.Release(
                            "COMPLETED", null, true, new Commit.Turn("t", "chat", uid.getBytes(UTF_8)), List.of()))));
        }
        store.delete(List.of("a"));

        assertEquals(
                List.of("a", "b"),
                store.turns("t", "chat").stream()
                        .map(turn -> new String(turn, UTF_8))
                        .toList());
        assertEquals(List.of(), store.turns("other", "chat"));
        assertEquals(Optional.empty(), store.openRun("t", "chat"));
        store.deleteTurns("t", "chat");
        assertEquals(List.of(), store.turns("t", "chat"));
    }
}
