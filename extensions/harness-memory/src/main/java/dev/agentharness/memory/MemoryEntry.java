package dev.agentharness.memory;

import java.time.Instant;

/**
 * A stored lesson.
 *
 * @param runId the run that learned it; empty if your code stored it
 */
public record MemoryEntry(
        String id, String tenant, String user, Lesson lesson, String runId, Instant storedAt, Instant expiresAt) {}
