package dev.agentharness.core;

import dev.agentharness.core.store.StoredRun;
import java.time.Instant;

/** A run in a listing. {@code updatedAt} is when it last ended or came to rest. */
public record RunInfo(String tenant, String id, String flow, RunStatus status, Instant createdAt, Instant updatedAt) {
    static RunInfo of(StoredRun run) {
        return new RunInfo(
                run.tenant(),
                run.id(),
                run.flow(),
                RunStatus.valueOf(run.status()),
                Instant.ofEpochMilli(run.createdAt()),
                Instant.ofEpochMilli(run.updatedAt()));
    }
}
