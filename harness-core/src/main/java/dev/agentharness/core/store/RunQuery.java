package dev.agentharness.core.store;

import org.jspecify.annotations.Nullable;

/** Selects runs; null means any. The uid bounds are exclusive and compare as plain ASCII. */
public record RunQuery(
        @Nullable String tenant,
        @Nullable String id,
        @Nullable String flow,
        @Nullable String status,
        @Nullable String uidAbove,
        @Nullable String uidBelow,
        int limit) {
    boolean matches(StoredRun run) {
        return (tenant == null || tenant.equals(run.tenant()))
                && (id == null || id.equals(run.id()))
                && (flow == null || flow.equals(run.flow()))
                && (status == null || status.equals(run.status()))
                && (uidAbove == null || run.uid().compareTo(uidAbove) > 0)
                && (uidBelow == null || run.uid().compareTo(uidBelow) < 0);
    }
}
