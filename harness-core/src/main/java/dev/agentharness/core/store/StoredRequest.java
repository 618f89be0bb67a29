package dev.agentharness.core.store;

/**
 * Something that a run waits to be told.
 *
 * @param sequence the journal entry that describes it
 * @param target the journal entry that a reply is bound to
 * @param expiresAt the first moment at which a reply is too late
 */
public record StoredRequest(String id, String uid, long sequence, long target, long expiresAt) {}
