package dev.agentharness.core.store;

import org.jspecify.annotations.Nullable;

/**
 * Something that a run waits to be told.
 *
 * @param sequence the journal entry that describes it
 * @param target the journal entry that a reply is bound to
 * @param expiresAt the first moment at which a reply is too late
 * @param box null if it is for a person; otherwise where it listens for a letter, or empty if it waits for a reply
 * @param since when it was opened
 */
public record StoredRequest(
        String id,
        String uid,
        long sequence,
        long target,
        long expiresAt,
        @Nullable String box,
        long since) {
    /** One for a person. */
    public StoredRequest(String id, String uid, long sequence, long target, long expiresAt) {
        this(id, uid, sequence, target, expiresAt, null, 0);
    }
}
