package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.stats.FigureFilter;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** PostgreSQL keeps plans and its statistics lag, so what suited a small table must not slow work on a large one. */
class PostgresPlansTest {
    private static final int RUNS = 150;

    @Test
    void commitsFindTheirRunsByKeyAfterASmallTableWasAnalysed() throws Exception {
        String url = Postgres.shared().newSchema();
        try (Connection watcher = DriverManager.getConnection(url);
                Statement sql = watcher.createStatement()) {
            try (HikariDataSource pool = Postgres.pool(url);
                    RunStore store = RunStore.postgres(pool)) {
                String owner = store.register();
                for (int i = 0; i < RUNS; i++) {
                    if (i == 5) {
                        sql.execute("ANALYZE harness_runs");
                    }
                    assertThat(store.commit(List.of(wholeRun("run-" + i, owner))))
                            .containsExactly(true);
                }
            }
            // A connection reports its counts as it ends.
            OnEveryStore.eventually(() -> count(sql, "n_tup_upd FROM pg_stat_user_tables WHERE") == RUNS);
            assertThat(count(sql, "seq_tup_read FROM pg_stat_user_tables WHERE"))
                    .isZero();
            assertThat(
                            count(
                                    sql,
                                    "sum(idx_scan) FROM pg_stat_user_indexes WHERE indexrelname ~ '_(status|flow|tenant)$' AND"))
                    .isZero();
        }
    }

    @Test
    void figuresAreAddedUpWithoutSortingThemOnDiskBeforeTheirTableIsAnalysed() {
        String url = Postgres.shared().newSchema() + "&options=-c%20work_mem=64kB%20-c%20temp_file_limit=0";
        Figure figure = new Figure("skill", "s", 1, 0, 3, 3, 0, 0, 0, 0);
        try (HikariDataSource pool = Postgres.pool(url);
                RunStore store = RunStore.postgres(pool)) {
            String owner = store.register();
            store.commit(IntStream.range(0, 2_000)
                    .mapToObj(i -> wholeRun("run-" + i, owner, figure))
                    .toList());

            assertThat(store.figures(FigureFilter.since(Instant.EPOCH)))
                    .extracting(Figure::count)
                    .containsExactly(2_000L);
        }
    }

    private static Commit wholeRun(String uid, String owner, Figure... figures) {
        StoredRun run = StoredRun.created(uid, "", uid, "flow", owner, 1);
        Entry entry = new Entry(1, EventType.RUN_COMPLETED, "", "", 1, null, null, null);
        return new Commit(
                uid,
                run.epoch(),
                0,
                run,
                List.of(entry),
                List.of(),
                List.of(),
                List.of(),
                new Commit.Release("COMPLETED", null, true, null, List.of(figures)));
    }

    private static long count(Statement sql, String query) {
        try (ResultSet row = sql.executeQuery("SELECT " + query + " relid = 'harness_runs'::regclass")) {
            row.next();
            return row.getLong(1);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
