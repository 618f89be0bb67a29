package dev.agentharness.core;

import org.jspecify.annotations.Nullable;

/** What became of a write whose outcome was unknown. */
public sealed interface Resolution {
    /** It happened, with this result. */
    record Done(@Nullable Object value) implements Resolution {}

    /** It did not happen. From a person, this fails the step. From {@code reconcile} after a crash, the write runs again. */
    record NotDone(String reason) implements Resolution {}

    /** It did not happen, and should run again. */
    record Retry() implements Resolution {}

    /** {@code reconcile} cannot tell. */
    record Unknown() implements Resolution {}

    static Resolution done(@Nullable Object value) {
        return new Done(value);
    }

    static Resolution notDone(String reason) {
        return new NotDone(reason);
    }

    static Resolution retry() {
        return new Retry();
    }

    static Resolution unknown() {
        return new Unknown();
    }
}
