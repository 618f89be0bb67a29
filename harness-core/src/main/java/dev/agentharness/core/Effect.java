package dev.agentharness.core;

/** What a step does to the world, which decides what happens after a crash, a timeout or an unexpected exception. */
public enum Effect {
    /** Changes nothing. It is retried, and then fails. */
    READ_ONLY,
    /** Safe to repeat with the same idempotency key. It is retried with that key, and then its outcome is unknown. */
    IDEMPOTENT,
    /** Not safe to repeat. Its outcome is unknown, and the branch waits until that is resolved. */
    AT_MOST_ONCE
}
