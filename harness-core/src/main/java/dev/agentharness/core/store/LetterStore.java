package dev.agentharness.core.store;

import java.util.Optional;
import java.util.Set;

/** The part of a {@link RunStore} that holds messages until a run takes them into its inbox. */
public interface LetterStore {
    /** Does nothing if there is, or was, a letter with that id. Ids are forgotten when the sender is deleted. */
    void addLetter(StoredLetter letter);

    Optional<StoredLetter> letter(String id);

    /** The waiting letter that was added first. */
    Optional<StoredLetter> firstLetter(String box);

    /** The open request that has listened longest at the box, of a run that is not paused, failed or one of {@code exceptUids}. */
    Optional<StoredRequest> firstListener(String box, Set<String> exceptUids);

    /** Takes the letter and posts the mail, or does neither and returns false. */
    boolean deliver(String letterId, Mail mail);

    /** Does nothing unless the letter is waiting. */
    void withdrawLetter(String id);
}
