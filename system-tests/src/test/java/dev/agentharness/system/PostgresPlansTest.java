package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;

/** PostgreSQL keeps a statement's plan, so one that suited a small table must not slow every commit to a large one. */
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

    private static Commit wholeRun(String uid, String owner) {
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
                new Commit.Release("COMPLETED", null, true));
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
