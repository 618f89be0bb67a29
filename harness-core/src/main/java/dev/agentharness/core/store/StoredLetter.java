package dev.agentharness.core.store;

import org.jspecify.annotations.Nullable;

/**
 * A message for whichever member of a role is next to wait at {@code box}.
 *
 * @param sender the uid of the run that sent it
 * @param awaitsReply whether the sender waits, in the request that has the letter's id
 * @param payload null once it has been taken or withdrawn
 * @param taker the uid of the run that took it; empty if it was withdrawn; null while it waits
 */
public record StoredLetter(
        String id,
        String box,
        String role,
        String sender,
        boolean awaitsReply,
        byte @Nullable [] payload,
        @Nullable String taker) {
    public static final String WITHDRAWN = "";

    public boolean wasTaken() {
        return taker != null && !taker.equals(WITHDRAWN);
    }

    StoredLetter with(byte @Nullable [] otherPayload, @Nullable String otherTaker) {
        return new StoredLetter(id, box, role, sender, awaitsReply, otherPayload, otherTaker);
    }
}
