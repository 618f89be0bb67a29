package dev.agentharness.testkit;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.agentharness.core.store.LetterStore;
import dev.agentharness.core.store.Mail;
import dev.agentharness.core.store.StoredLetter;
import dev.agentharness.core.store.StoredRequest;
import dev.agentharness.core.store.StoredRun;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The part of {@link RunStoreContract} on messages between runs. */
abstract class LettersContract extends StoreFixture {
    @Test
    final void aLetterGoesToOneListenerOrIsWithdrawnAndIsNotAddedTwice() {
        StoredRun sender = create("s");
        StoredRun member = create("m");
        assertTrue(commit(change(member, 2, List.of(new StoredRequest("q", "m", 2, 2, 2_000, "box", NOW)), WAITING)));
        assertEquals(List.of(), store.requests(ALL, "", 0), "it is not for a person");
        LetterStore letters = store.letters();
        Stream.of("z", "y", "x")
                .forEach(
                        id -> letters.addLetter(new StoredLetter(id, "box", "role", "s", false, new byte[] {7}, null)));
        assertEquals(Optional.empty(), letters.firstListener("other", Set.of()));
        assertEquals(Optional.empty(), letters.firstListener("box", Set.of("s", "m")));
        assertEquals(
                "q", letters.firstListener("box", Set.of("s")).orElseThrow().id());
        assertArrayEquals(
                new byte[] {7}, letters.firstLetter("box").orElseThrow().payload());
        letters.withdrawLetter("z");
        Mail mail = new Mail("m", new byte[] {7}, NOW, "q", true);
        assertEquals(
                List.of(false, true, false),
                Stream.of("z", "y", "x").map(id -> letters.deliver(id, mail)).toList());
        assertEquals(1, store.inbox("m", 0).size());
        letters.addLetter(new StoredLetter("y", "box", "role", "s", false, new byte[] {7}, null));
        assertEquals("m", letters.letter("y").orElseThrow().taker());
        assertTrue(commit(change(sender, 2, List.of(), FINISHED)));
        store.delete(List.of("s"));
        assertEquals(Optional.empty(), letters.letter("y"));
        assertEquals("x", letters.firstLetter("box").orElseThrow().id(), "a waiting letter outlives its sender");
    }
}
