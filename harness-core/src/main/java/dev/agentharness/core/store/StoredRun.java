package dev.agentharness.core.store;

import org.jspecify.annotations.Nullable;

/**
 * A run's row. It holds no payload.
 *
 * @param uid random, unique across time, and ordered by creation time
 * @param status a label for listing; the store itself sets {@link #RUNNING} and no other
 * @param dueAt when an ownerless run may be claimed; null if it is held for an operator, or finished
 * @param restSequence the last entry of the latest release
 * @param mail how many messages its inbox holds
 * @param mailRead how many of them were seen at the latest release
 * @param conversation of the runs of one tenant that name a conversation, one at most is unfinished
 */
public record StoredRun(
        String uid,
        String tenant,
        String id,
        String flow,
        String status,
        @Nullable String owner,
        long epoch,
        @Nullable Long dueAt,
        boolean finished,
        long restSequence,
        int mail,
        int mailRead,
        long createdAt,
        long updatedAt,
        @Nullable String conversation) {
    public static final String RUNNING = "RUNNING";

    /** A run as its creator first stores it. */
    public static StoredRun created(String uid, String tenant, String id, String flow, String owner, long now) {
        return new StoredRun(uid, tenant, id, flow, RUNNING, owner, 1, now, false, 0, 0, 0, now, now, null);
    }

    public StoredRun inConversation(@Nullable String value) {
        return new StoredRun(
                uid,
                tenant,
                id,
                flow,
                status,
                owner,
                epoch,
                dueAt,
                finished,
                restSequence,
                mail,
                mailRead,
                createdAt,
                updatedAt,
                value);
    }

    public boolean claimableAt(long now) {
        return owner == null && dueAt != null && dueAt <= now;
    }
}
