package dev.agentharness.core.store;

import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.stats.FigureFilter;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SQL for figures. Rows are keyed by day, kind and name, so that SQLite adds them up as it reads them: sorting a
 * period's rows would take three times as long again.
 */
final class SqlFigures {
    static final String INSERT = """
            INSERT INTO harness_figures (day, time, run, seq, kind, name, tenant, flow, count, failures, millis, max_millis, tokens, nano_cost, unpriced, score)
            SELECT ?, ?, uid, ?, ?, ?, tenant, flow, ?, ?, ?, ?, ?, ?, ?, ? FROM harness_runs WHERE uid = ?""";

    private static final long DAY_MILLIS = 86_400_000;

    private SqlFigures() {}

    static List<@Nullable Object> row(Commit commit, Figure f) {
        return SqlCommits.row(
                commit.last().time() / DAY_MILLIS,
                commit.last().time(),
                commit.last().sequence(),
                f.kind(),
                f.name(),
                f.count(),
                f.failures(),
                f.totalMillis(),
                f.maxMillis(),
                f.tokens(),
                f.nanoCost(),
                f.unpricedCalls(),
                f.totalScore(),
                commit.uid());
    }

    static List<Figure> total(Sql sql, FigureFilter filter) throws SQLException {
        long from = filter.from().toEpochMilli();
        long before = filter.before().toEpochMilli();
        Object[] parameters = Stream.of(
                        from / DAY_MILLIS, before / DAY_MILLIS, from, before, filter.tenant(), filter.flow())
                .filter(Objects::nonNull)
                .toArray();
        List<Figure> daily = sql.query(
                "SELECT kind, name, sum(count), sum(failures), sum(millis), max(max_millis), sum(tokens), sum(nano_cost),"
                        + " sum(unpriced), sum(score) FROM harness_figures WHERE day BETWEEN ? AND ? AND time >= ? AND time < ?"
                        + (filter.tenant() == null ? "" : " AND tenant = ?")
                        + (filter.flow() == null ? "" : " AND flow = ?") + " GROUP BY day, kind, name",
                row -> new Figure(
                        row.getString(1),
                        row.getString(2),
                        row.getLong(3),
                        row.getLong(4),
                        row.getLong(5),
                        row.getLong(6),
                        row.getLong(7),
                        row.getLong(8),
                        row.getLong(9),
                        row.getDouble(10)),
                parameters);
        return Figure.totals(daily.stream());
    }
}
