package dev.agentharness.core.store;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.stats.FigureFilter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The store for SQLite and PostgreSQL, in SQL that both understand. */
final class SqlStore implements RunStore {
    private static final String RUN =
            "uid, tenant, id, flow, status, owner, epoch, due_at, finished, rest_seq, mail, mail_read, created_at, updated_at, conversation";
    private static final String SELECT_RUN = "SELECT " + RUN + " FROM harness_runs WHERE ";
    private static final String CLAIM =
            "UPDATE harness_runs SET owner = ?, epoch = epoch + 1, status = 'RUNNING' WHERE ";
    static final String SELECT_REQUEST =
            "SELECT q.id, q.run, q.seq, q.target, q.expires_at, q.box, q.since FROM harness_requests q ";

    private final Database database;
    private final SqlCommits commits;

    SqlStore(Database database) {
        this.database = database;
        this.commits = new SqlCommits(database);
    }

    @Override
    public boolean durable() {
        return true;
    }

    @Override
    public String register() {
        return database.register();
    }

    @Override
    public void retire(String owner) {
        database.retire(owner);
    }

    @Override
    public boolean hasEnded(String owner) {
        return database.hasEnded(owner);
    }

    @Override
    public void reap(String self) {
        List<String> others = query(
                "SELECT DISTINCT owner FROM harness_runs WHERE owner IS NOT NULL AND owner <> ?",
                row -> row.getString(1),
                self);
        for (String owner : others.isEmpty() ? others : database.lapsed(others)) {
            database.write(sql -> sql.update(
                    "UPDATE harness_runs SET owner = NULL, epoch = epoch + 1 WHERE uid IN (SELECT uid FROM harness_runs WHERE owner = ?"
                            + database.locking("FOR UPDATE SKIP LOCKED") + ")",
                    owner));
        }
    }

    @Override
    public boolean[] commit(List<Commit> group) {
        return commits.write(group);
    }

    @Override
    public Optional<StoredRun> find(String tenant, String id) {
        return first(query(SELECT_RUN + "tenant = ? AND id = ?", SqlStore::run, tenant, id));
    }

    @Override
    public Optional<StoredRun> get(String uid) {
        return first(query(SELECT_RUN + "uid = ?", SqlStore::run, uid));
    }

    @Override
    public List<StoredRun> list(RunQuery query) {
        List<Object> parameters = new ArrayList<>();
        String conditions = conditions(query, parameters);
        parameters.add(query.limit());
        return query(
                "SELECT " + RUN + " FROM harness_runs r WHERE 1 = 1" + conditions + " ORDER BY uid DESC LIMIT ?",
                SqlStore::run,
                parameters.toArray());
    }

    @Override
    public long count(String status) {
        return query("SELECT count(*) FROM harness_runs WHERE status = ?", row -> row.getLong(1), status)
                .get(0);
    }

    private static String conditions(RunQuery query, List<Object> parameters) {
        StringBuilder text = new StringBuilder();
        BiConsumer<String, @Nullable String> condition = (test, value) -> {
            if (value != null) {
                text.append(" AND r.").append(test).append(" ?");
                parameters.add(value);
            }
        };
        condition.accept("tenant =", query.tenant());
        condition.accept("id =", query.id());
        condition.accept("flow =", query.flow());
        condition.accept("status =", query.status());
        condition.accept("uid >", query.uidAbove());
        condition.accept("uid <", query.uidBelow());
        return text.toString();
    }

    @Override
    public Optional<StoredRun> claim(String uid, long epoch, String owner) {
        return first(database.write(sql -> sql.query(
                CLAIM + "uid = ? AND epoch = ? AND owner IS NULL RETURNING " + RUN, SqlStore::run, owner, uid, epoch)));
    }

    @Override
    public List<String> due(Set<String> flows, long now, int limit) {
        return flows.isEmpty()
                ? List.of()
                : query(
                        selectDue(flows),
                        row -> row.getString(1),
                        dueParameters(flows, now, limit).toArray());
    }

    private static String selectDue(Set<String> flows) {
        // "flow || ''" keeps planners on the index of due runs, and off the one that also holds all finished runs.
        return "SELECT uid FROM harness_runs WHERE owner IS NULL AND due_at <= ? AND flow || '' IN ("
                + String.join(", ", Collections.nCopies(flows.size(), "?")) + ") ORDER BY due_at LIMIT ?";
    }

    private static List<Object> dueParameters(Set<String> flows, long now, int limit) {
        List<Object> parameters = new ArrayList<>(List.of(now));
        parameters.addAll(flows);
        parameters.add(limit);
        return parameters;
    }

    @Override
    public List<StoredRun> claimDue(Set<String> flows, long now, int limit, String owner) {
        // Looking first keeps an idle runtime from taking write locks.
        if (due(flows, now, limit).isEmpty()) {
            return List.of();
        }
        String due = selectDue(flows);
        List<Object> parameters = dueParameters(flows, now, limit);
        parameters.add(owner);
        return database.write(sql -> sql.query(
                "WITH due AS MATERIALIZED (" + due + database.locking("FOR UPDATE SKIP LOCKED") + ") " + CLAIM
                        + "uid IN (SELECT uid FROM due) RETURNING " + RUN,
                SqlStore::run,
                parameters.toArray()));
    }

    @Override
    public List<StoredRun> ownedBy(String owner) {
        return query(SELECT_RUN + "owner = ?", SqlStore::run, owner);
    }

    @Override
    public void disown(String uid, long epoch, long dueAt) {
        database.write(sql -> sql.update(
                "UPDATE harness_runs SET owner = NULL, epoch = epoch + 1, due_at = ? WHERE uid = ? AND epoch = ? AND owner IS NOT NULL",
                dueAt,
                uid,
                epoch));
    }

    @Override
    public List<Entry> entries(String uid, long after, int limit) {
        return query(
                "SELECT seq, type, path, label, time, arguments, value, detail FROM harness_entries WHERE run = ? AND seq > ? ORDER BY seq LIMIT ?",
                row -> new Entry(
                        row.getLong(1),
                        EventType.valueOf(row.getString(2)),
                        row.getString(3),
                        row.getString(4),
                        row.getLong(5),
                        row.getBytes(6),
                        row.getBytes(7),
                        row.getBytes(8)),
                uid,
                after,
                limit);
    }

    @Override
    public List<Snapshot> snapshots(String uid) {
        return query(
                "SELECT path, data FROM harness_snapshots WHERE run = ?",
                row -> new Snapshot(row.getString(1), row.getBytes(2)),
                uid);
    }

    @Override
    public void deleteSnapshots(String uid) {
        database.write(sql -> sql.update("DELETE FROM harness_snapshots WHERE run = ?", uid));
    }

    @Override
    public boolean post(Mail mail) {
        return database.transaction(sql -> post(database, sql, mail));
    }

    static boolean post(Database database, Sql sql, Mail mail) throws SQLException {
        StoredRun run = first(
                        sql.query(SELECT_RUN + "uid = ?" + database.locking("FOR UPDATE"), SqlStore::run, mail.uid()))
                .orElse(null);
        if (run == null || run.finished()) {
            return false;
        }
        boolean wasOpen = mail.closes() != null
                && sql.update("DELETE FROM harness_requests WHERE id = ? AND run = ?", mail.closes(), mail.uid()) == 1;
        if (mail.onlyIfOpen() && !wasOpen) {
            return false;
        }
        sql.update(
                "INSERT INTO harness_inbox (run, number, payload) VALUES (?, ?, ?)",
                run.uid(),
                run.mail() + 1,
                mail.payload());
        Long dueAt = run.dueAt();
        if (run.owner() == null && dueAt != null) {
            sql.update(
                    "UPDATE harness_runs SET mail = mail + 1, status = 'RUNNING', due_at = ? WHERE uid = ?",
                    Math.min(dueAt, mail.time()),
                    run.uid());
        } else {
            sql.update("UPDATE harness_runs SET mail = mail + 1 WHERE uid = ?", run.uid());
        }
        return true;
    }

    @Override
    public LetterStore letters() {
        return new SqlLetters(database);
    }

    @Override
    public List<Figure> figures(FigureFilter filter) {
        return database.summarise(sql -> SqlFigures.total(sql, filter));
    }

    @Override
    public List<byte[]> inbox(String uid, int after) {
        return query(
                "SELECT payload FROM harness_inbox WHERE run = ? AND number > ? ORDER BY number",
                row -> row.getBytes(1),
                uid,
                after);
    }

    @Override
    public Optional<StoredRequest> request(String id) {
        return first(query(SELECT_REQUEST + "WHERE q.id = ?", SqlStore::request, id));
    }

    static StoredRequest request(ResultSet row) throws SQLException {
        return new StoredRequest(
                row.getString(1),
                row.getString(2),
                row.getLong(3),
                row.getLong(4),
                row.getLong(5),
                row.getString(6),
                row.getLong(7));
    }

    @Override
    public List<StoredRequest> requests(RunQuery query, String afterUid, long afterSequence) {
        List<Object> parameters = new ArrayList<>(List.of(afterUid, afterSequence));
        String conditions = conditions(query, parameters);
        parameters.add(query.limit());
        return query(
                SELECT_REQUEST + "JOIN harness_runs r ON r.uid = q.run WHERE q.box IS NULL AND (q.run, q.seq) > (?, ?)"
                        + conditions + " ORDER BY q.run, q.seq LIMIT ?",
                SqlStore::request,
                parameters.toArray());
    }

    @Override
    public int delete(List<String> uids) {
        return database.transaction(sql -> {
            List<List<@Nullable Object>> rows =
                    uids.stream().sorted().map(uid -> SqlCommits.row(uid)).toList();
            int[] counts = sql.batch("DELETE FROM harness_runs WHERE uid = ? AND owner IS NULL", rows);
            var deleted = IntStream.range(0, counts.length)
                    .filter(i -> counts[i] == 1)
                    .mapToObj(rows::get)
                    .toList();

            sql.batch(SqlLetters.DELETE_SENT, deleted);
            for (String table : List.of("entries", "inbox", "requests", "snapshots", "figures")) {
                sql.batch("DELETE FROM harness_" + table + " WHERE run = ?", deleted);
            }
            return deleted.size();
        });
    }

    @Override
    public void close() {
        database.close();
    }

    private <T> List<T> query(String text, Sql.Row<T> reader, Object... parameters) {
        return database.read(sql -> sql.query(text, reader, parameters));
    }

    private static <T> Optional<T> first(List<T> rows) {
        return rows.isEmpty() ? Optional.empty() : Optional.of(rows.get(0));
    }

    private static StoredRun run(ResultSet row) throws SQLException {
        return new StoredRun(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getString(5),
                row.getString(6),
                row.getLong(7),
                row.getObject(8) == null ? null : row.getLong(8),
                row.getBoolean(9),
                row.getLong(10),
                row.getInt(11),
                row.getInt(12),
                row.getLong(13),
                row.getLong(14),
                row.getString(15));
    }

    @Override
    public Optional<StoredRun> openRun(String tenant, String conversation) {
        return first(query(
                SELECT_RUN + "tenant = ? AND conversation = ? AND NOT finished", SqlStore::run, tenant, conversation));
    }

    @Override
    public List<byte[]> turns(String tenant, String conversation) {
        return query(
                "SELECT payload FROM harness_turns WHERE tenant = ? AND conversation = ? ORDER BY number",
                row -> row.getBytes(1),
                tenant,
                conversation);
    }

    @Override
    public void deleteTurns(String tenant, String conversation) {
        database.write(sql ->
                sql.update("DELETE FROM harness_turns WHERE tenant = ? AND conversation = ?", tenant, conversation));
    }
}
