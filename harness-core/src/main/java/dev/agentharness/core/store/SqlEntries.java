package dev.agentharness.core.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Appends the entries of a group of commits. Each row is stored only if its run passes the fence. */
final class SqlEntries {
    /** Starting a statement costs a database more than storing a row does. */
    private static final int ROWS_AT_ONCE = 8;

    private static final String INSERT =
            "INSERT INTO harness_entries (seq, type, path, label, time, arguments, value, detail, run) ";
    private static final String FENCE = " FROM harness_runs WHERE uid = %s AND epoch = %s AND mail <= %s";

    private final String fence;
    private final String appendOne;
    private final String appendSeveral;

    SqlEntries(Database database) {
        // The row lock makes a takeover wait for an append in flight, so the new owner reads the whole journal.
        String locked = FENCE + database.locking("FOR SHARE");
        this.fence = locked.formatted("?", "?", "?");
        this.appendOne = INSERT + "SELECT ?, ?, ?, ?, ?, ?, ?, ?, uid" + fence;
        // A column of nulls has no type of its own.
        String row = "(?, ?, ?, ?, ?, %1$s, %1$s, %1$s, ?, ?, ?)".formatted("CAST(? AS " + database.bytesType() + ")");
        this.appendSeveral = INSERT
                + "SELECT column1, column2, column3, column4, column5, column6, column7, column8, column9 FROM (VALUES "
                + String.join(", ", Collections.nCopies(ROWS_AT_ONCE, row))
                + ") v WHERE EXISTS (SELECT 1" + locked.formatted("column9", "column10", "column11") + ")";
    }

    /** Returns the commits that passed. Their releases must have been made, and several need a transaction. */
    List<Commit> append(Sql sql, List<Commit> commits) throws SQLException {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Commit c : commits) {
            for (Entry e : c.entries()) {
                rows.add(SqlCommits.row(
                        e.sequence(),
                        e.type().name(),
                        e.path(),
                        e.label(),
                        e.time(),
                        e.arguments(),
                        e.value(),
                        e.detail(),
                        c.uid(),
                        epoch(c),
                        c.mailSeen()));
            }
        }
        if (insert(sql, rows) == rows.size()) {
            return commits;
        }
        // A run's first row either locked the run or met a fence that never reopens, so asking now gives the same
        // answer.
        List<Commit> passed = new ArrayList<>();
        for (Commit c : commits) {
            if (!sql.query("SELECT 1" + fence, row -> true, c.uid(), epoch(c), c.mailSeen())
                    .isEmpty()) {
                passed.add(c);
            }
        }
        return passed;
    }

    private int insert(Sql sql, List<List<@Nullable Object>> rows) throws SQLException {
        List<List<@Nullable Object>> joined = new ArrayList<>();
        int next = 0;
        for (; next + ROWS_AT_ONCE <= rows.size(); next += ROWS_AT_ONCE) {
            List<@Nullable Object> several = new ArrayList<>();
            rows.subList(next, next + ROWS_AT_ONCE).forEach(several::addAll);
            joined.add(several);
        }
        return IntStream.of(sql.batch(appendSeveral, joined)).sum()
                + IntStream.of(sql.batch(appendOne, rows.subList(next, rows.size())))
                        .sum();
    }

    private static long epoch(Commit commit) {
        return commit.release() == null ? commit.epoch() : commit.epoch() + 1;
    }
}
