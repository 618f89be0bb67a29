package dev.agentharness.core.store;

import dev.agentharness.core.stats.Figure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An atomic change to one run. It is refused unless the run is in {@code epoch} and its inbox holds no more than
 * {@code mailSeen} messages, so that an owner can neither park nor start a write without having seen a cancel.
 *
 * @param created the run to create first, if any; the commit is refused if its tenant already has that id, or an
 *     unfinished run in that conversation
 * @param entries at least one, continuing the journal's numbering
 * @param opened requests to open
 * @param closed ids of requests to close afterwards, if they are open
 * @param snapshots each replaces the one at its path
 */
public record Commit(
        String uid,
        long epoch,
        int mailSeen,
        @Nullable StoredRun created,
        List<Entry> entries,
        List<StoredRequest> opened,
        List<String> closed,
        List<Snapshot> snapshots,
        @Nullable Release release) {

    /**
     * Ends ownership and raises the epoch. The run's {@code restSequence} and {@code updatedAt} come from the commit's
     * last entry, and its {@code mailRead} becomes {@code mailSeen}.
     *
     * @param finished whether the run is over for good, which also removes its requests and snapshots
     * @param figures what the run did since its last release, filed under the time of the commit's last entry
     */
    public record Release(
            String status,
            @Nullable Long dueAt,
            boolean finished,
            @Nullable Turn turn,
            List<Figure> figures) {
        public Release(String status, @Nullable Long dueAt, boolean finished) {
            this(status, dueAt, finished, null, List.of());
        }
    }

    /** What a finishing run appends to its conversation. It outlives the run. */
    public record Turn(String tenant, String conversation, byte[] payload) {}

    public static Commit of(String uid, long epoch, int mailSeen, List<Entry> entries) {
        return new Commit(uid, epoch, mailSeen, null, entries, List.of(), List.of(), List.of(), null);
    }

    public Entry last() {
        return entries.get(entries.size() - 1);
    }
}
