package dev.agentharness.core.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes a group of commits with one batch for each kind of row. */
final class SqlCommits {
    private static final String CREATE = """
            INSERT INTO harness_runs (uid, tenant, id, flow, status, owner, epoch, due_at, created_at, updated_at, conversation)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING""";
    private static final String RELEASE = """
            UPDATE harness_runs SET owner = NULL, epoch = epoch + 1, status = ?, due_at = ?, finished = ?,
              rest_seq = ?, updated_at = ?, mail_read = mail
            WHERE uid = ? AND epoch = ? AND mail <= ?""";

    private static final String OPEN =
            "INSERT INTO harness_requests (id, run, seq, target, expires_at, box, since) VALUES (?, ?, ?, ?, ?, ?, ?)";
    private static final String TURN = """
            INSERT INTO harness_turns (tenant, conversation, number, payload)
            SELECT ?, ?, coalesce(max(number), 0) + 1, ? FROM harness_turns WHERE tenant = ? AND conversation = ?""";
    private static final String SNAPSHOT = """
            INSERT INTO harness_snapshots (run, path_hash, path, data) VALUES (?, ?, ?, ?)
            ON CONFLICT (run, path_hash) DO UPDATE SET data = excluded.data""";

    private final Database database;
    private final SqlEntries entries;

    SqlCommits(Database database) {
        this.database = database;
        this.entries = new SqlEntries(database);
    }

    boolean[] write(List<Commit> commits) {
        Database.Work<boolean[]> work = sql -> write(sql, commits);
        return commits.size() == 1 && isOneStatement(commits.get(0))
                ? database.write(work)
                : database.transaction(work);
    }

    private static boolean isOneStatement(Commit c) {
        return c.entries().size() == 1
                && c.created() == null
                && c.release() == null
                && c.opened().isEmpty()
                && c.closed().isEmpty()
                && c.snapshots().isEmpty();
    }

    private boolean[] write(Sql sql, List<Commit> commits) throws SQLException {
        create(sql, commits);
        List<Commit> accepted = entries.append(sql, release(sql, commits));
        writeTheRest(sql, accepted);
        // By identity: a run that was reaped and claimed again may have two commits in the group.
        Set<Commit> stored = Collections.newSetFromMap(new IdentityHashMap<>(accepted.size()));
        stored.addAll(accepted);
        boolean[] applied = new boolean[commits.size()];
        for (int i = 0; i < applied.length; i++) {
            applied[i] = stored.contains(commits.get(i));
        }
        return applied;
    }

    private static void create(Sql sql, List<Commit> commits) throws SQLException {
        List<StoredRun> runs = new ArrayList<>();
        for (Commit commit : commits) {
            if (commit.created() != null) {
                runs.add(commit.created());
            }
        }
        // One order everywhere, or two processes that create the same ids could deadlock.
        runs.sort(Comparator.comparing(StoredRun::tenant).thenComparing(StoredRun::id));
        sql.batchLater(
                CREATE,
                runs.stream()
                        .map(r -> row(
                                r.uid(),
                                r.tenant(),
                                r.id(),
                                r.flow(),
                                r.status(),
                                r.owner(),
                                r.epoch(),
                                r.dueAt(),
                                r.createdAt(),
                                r.updatedAt(),
                                r.conversation()))
                        .toList());
    }

    /** Returns the commits that have not been refused so far. */
    private static List<Commit> release(Sql sql, List<Commit> commits) throws SQLException {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Commit c : commits) {
            Commit.Release to = c.release();
            if (to != null) {
                rows.add(row(
                        to.status(),
                        to.dueAt(),
                        to.finished(),
                        c.last().sequence(),
                        c.last().time(),
                        c.uid(),
                        c.epoch(),
                        c.mailSeen()));
            }
        }
        int[] counts = sql.batch(RELEASE, rows);
        List<Commit> unrefused = new ArrayList<>();
        int next = 0;
        for (Commit c : commits) {
            if (c.release() == null || counts[next++] == 1) {
                unrefused.add(c);
            }
        }
        return unrefused;
    }

    private static void writeTheRest(Sql sql, List<Commit> commits) throws SQLException {
        List<List<@Nullable Object>> opened = new ArrayList<>();
        List<List<@Nullable Object>> closed = new ArrayList<>();
        List<List<@Nullable Object>> snapshots = new ArrayList<>();
        List<List<@Nullable Object>> finished = new ArrayList<>();
        List<List<@Nullable Object>> figures = new ArrayList<>();
        for (Commit c : commits) {
            c.opened()
                    .forEach(r -> opened.add(
                            row(r.id(), r.uid(), r.sequence(), r.target(), r.expiresAt(), r.box(), r.since())));
            c.closed().forEach(id -> closed.add(row(id)));
            // Keyed by a hash, since a path may be longer than an index entry can be.
            c.snapshots().forEach(s -> snapshots.add(row(c.uid(), Hashes.of(s.path()), s.path(), s.data())));
            if (c.release() != null) {
                c.release().figures().forEach(figure -> figures.add(SqlFigures.row(c, figure)));
            }
            if (c.release() != null && c.release().finished()) {
                finished.add(row(c.uid()));
                Commit.Turn turn = c.release().turn();
                if (turn != null) {
                    sql.update(
                            TURN,
                            turn.tenant(),
                            turn.conversation(),
                            turn.payload(),
                            turn.tenant(),
                            turn.conversation());
                }
            }
        }
        sql.batchLater(OPEN, opened);
        sql.batchLater(SqlFigures.INSERT, figures);
        sql.batchLater("DELETE FROM harness_requests WHERE id = ?", closed);
        sql.batchLater(SNAPSHOT, snapshots);
        sql.batchLater("DELETE FROM harness_requests WHERE run = ?", finished);
        sql.batchLater("DELETE FROM harness_snapshots WHERE run = ?", finished);
    }

    static List<@Nullable Object> row(@Nullable Object... values) {
        return Arrays.asList(values);
    }
}
