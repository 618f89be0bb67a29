package dev.agentharness.core;

import dev.agentharness.core.json.JsonSchema;
import java.time.Instant;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * Something that a run waits to be told.
 *
 * @param id what to give to {@link HarnessRuntime#answer} or {@link HarnessRuntime#resolve}
 * @param arguments the question, or the arguments of the write
 * @param schema the shape of the answer, or of the write's result
 * @param message why the outcome is unknown or why the last answer was not taken; otherwise empty
 * @param idempotencyKey the key that the write was given, by which to look for it downstream
 */
public record PendingRequest(
        String id,
        Kind kind,
        RunInfo run,
        String path,
        String label,
        JsonNode arguments,
        JsonSchema schema,
        String message,
        String idempotencyKey,
        Instant openedAt,
        Optional<Instant> expiresAt) {
    /** Which reply it needs. */
    public enum Kind {
        /** Needs {@link HarnessRuntime#answer}. */
        QUESTION,
        /** Needs {@link HarnessRuntime#resolve}. */
        UNKNOWN_OUTCOME
    }
}
