package dev.agentharness.core.store;

import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.stats.FigureFilter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.sql.DataSource;

/**
 * Keeps runs, their journals and their inboxes. Every method is atomic and thread-safe, is durable when it returns, and
 * throws {@link StoreException} if the medium fails. The testkit has a contract suite for implementations.
 *
 * <p>A run's {@linkplain StoredRun#epoch() epoch} rises whenever its owner changes. That is the fence: a commit made
 * for another epoch is refused. Times are epoch milliseconds on the runtime's clock.
 */
public interface RunStore extends AutoCloseable {
    /** A store on the heap, for tests and for runs that need not outlive the process. Runtimes may share it. */
    static RunStore inMemory() {
        return new MemoryStore();
    }

    /** Opens or creates a SQLite file, which must be on a local disk. Processes on one machine may share the file. */
    static RunStore sqlite(Path file) {
        return new SqlStore(SqliteDatabase.open(file));
    }

    /** Uses the current schema of a PostgreSQL pool, with leases of 30 seconds. The pool stays yours to close. */
    static RunStore postgres(DataSource pool) {
        return postgres(pool, Duration.ofSeconds(30));
    }

    /** As {@link #postgres(DataSource)}. A runtime that is silent for {@code lease} loses its runs to the others. */
    static RunStore postgres(DataSource pool, Duration lease) {
        return new SqlStore(PostgresDatabase.open(pool, lease));
    }

    /** The PostgreSQL migrations, in order, for those who apply them with their own tool. */
    static List<String> postgresMigrations() {
        return Migrations.bundled("postgres").scripts();
    }

    /** This store with every payload passed through {@code codec}. Ids, flow names and step paths stay readable. */
    default RunStore encodedWith(PayloadCodec codec) {
        return new EncodedStore(this, codec);
    }

    /** Whether a commit waits for a disk. If so, the runtime groups commits; if not, it commits each entry at once. */
    boolean durable();

    /** Announces a runtime, which counts as alive until it retires or dies. Returns its new owner id. */
    String register();

    void retire(String owner);

    /** Whether the owner is known to execute nothing any more. A lapsed lease is no such knowledge. */
    boolean hasEnded(String owner);

    /** Takes every run away from owners that are not alive, other than {@code self}, which leaves them claimable. */
    void reap(String self);

    /** Applies each commit wholly or refuses it wholly, and says which. Two may be for one run, in different epochs. */
    boolean[] commit(List<Commit> commits);

    Optional<StoredRun> find(String tenant, String id);

    Optional<StoredRun> get(String uid);

    /** Matching runs in descending order of uid. */
    List<StoredRun> list(RunQuery query);

    /** How many runs have this status. */
    long count(String status);

    /** Claims the run if it has no owner and is still in this epoch. Its status becomes RUNNING. */
    Optional<StoredRun> claim(String uid, long epoch, String owner);

    /** Claims ownerless runs of these flows that are due at {@code now}, preferring those due longest. */
    List<StoredRun> claimDue(Set<String> flows, long now, int limit, String owner);

    /** The uids of the runs that {@link #claimDue} would choose from, those due longest first. Changes nothing. */
    List<String> due(Set<String> flows, long now, int limit);

    List<StoredRun> ownedBy(String owner);

    /** Takes the run from its owner if it is still in this epoch, and makes it due at {@code dueAt}. */
    void disown(String uid, long epoch, long dueAt);

    /** Journal entries in order, starting after the given sequence number. */
    List<Entry> entries(String uid, long after, int limit);

    /** The latest snapshot of each path. */
    List<Snapshot> snapshots(String uid);

    /** Always safe: snapshots are caches. */
    void deleteSnapshots(String uid);

    /**
     * Adds to a run's inbox and makes an ownerless run RUNNING and due, unless it is held.
     *
     * @return false, with nothing changed, if the run is finished or gone or the mail's condition does not hold
     */
    boolean post(Mail mail);

    /** The inbox's payloads in order of arrival, skipping the first {@code after}. */
    List<byte[]> inbox(String uid, int after);

    /** The request, while it is open. */
    Optional<StoredRequest> request(String id);

    /** Open requests for people, of matching runs, in ascending order of uid and sequence, starting after that position. */
    List<StoredRequest> requests(RunQuery query, String afterUid, long afterSequence);

    LetterStore letters();

    /** The figures of the releases in the period, added up by kind and name. A run's figures are deleted with it. */
    List<Figure> figures(FigureFilter filter);

    /** The conversation's unfinished run. */
    Optional<StoredRun> openRun(String tenant, String conversation);

    /** The payloads of a conversation's turns, in order. */
    List<byte[]> turns(String tenant, String conversation);

    void deleteTurns(String tenant, String conversation);

    /** Deletes those of the runs that have no owner, with all that belongs to them. Returns how many. */
    int delete(List<String> uids);

    @Override
    void close();
}
