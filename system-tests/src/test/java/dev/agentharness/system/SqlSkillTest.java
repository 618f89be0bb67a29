package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.core.Caller;
import dev.agentharness.core.json.Json;
import dev.agentharness.skills.SkillContext;
import dev.agentharness.skills.SkillResult;
import dev.agentharness.skills.sql.SqlSkill;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(booleans = {false, true})
class SqlSkillTest {
    @Parameter
    boolean postgres;

    @TempDir
    Path folder;

    private String url;
    private HikariDataSource pool;
    private SqlSkill skill;

    /** The PostgreSQL role may write everything, so that it is the skill that is tested and not the grants. */
    @BeforeEach
    void createTable() throws SQLException {
        url = postgres ? Postgres.shared().newSchema() : "jdbc:sqlite:" + folder.resolve("sales.db");
        String role = url.replaceAll(".*=", "");
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(
                    "CREATE TABLE sales (region text, amount integer); INSERT INTO sales VALUES ('a;b', 1), ('süd', 2), (NULL, 3)"
                            + (postgres
                                    ? "; CREATE ROLE %1$s LOGIN; GRANT ALL ON SCHEMA %1$s TO %1$s; GRANT ALL ON sales TO %1$s"
                                            .formatted(role)
                                    : ""));
        }
        pool = Postgres.pool(url.replace("user=postgres", "user=" + role));
        skill = postgres
                ? SqlSkill.postgres("sql", "Sales", pool)
                : SqlSkill.sqlite("sql", "Sales", folder.resolve("sales.db"));
    }

    @AfterEach
    void close() {
        pool.close();
    }

    private static SkillResult<SqlSkill.Rows> query(SqlSkill skill, String sql) {
        return skill.execute(new SqlSkill.Query(sql), SkillContext.standalone(Caller.ANONYMOUS));
    }

    @Test
    void readsRowsUpToItsCap() {
        assertThat(Json.tree(query(
                                skill,
                                "-- all; of it\nSELECT * FROM sales WHERE coalesce(region, '') <> ';?' ORDER BY amount;")
                        .orThrow()))
                .hasToString(
                        "{\"columns\":[\"region\",\"amount\"],\"rows\":[[\"a;b\",1],[\"süd\",2],[null,3]],\"truncated\":false}");
        SqlSkill.Rows endless = query(
                        skill.withLimits(5, Duration.ofMinutes(1)),
                        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n")
                .orThrow();
        assertThat(endless.rows()).hasSize(5);
        assertThat(endless.truncated()).isTrue();
    }

    @Test
    void aSlowQueryIsStoppedAndAMistakeIsExplained() {
        assertThat(query(
                                skill.withLimits(5, Duration.ofMillis(100)),
                                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n")
                        .errorCode())
                .isEqualTo("TIMEOUT");
        assertThat(query(skill, "SELECT amuont FROM sales").errorMessage()).contains("amuont");
    }

    @Test
    void nothingWrites() {
        Path other = folder.resolve("other.db");
        for (String sql : List.of(
                "DELETE FROM sales",
                "WITH d AS (DELETE FROM sales RETURNING *) SELECT * FROM d",
                "WITH x AS (SELECT 1) DELETE FROM sales RETURNING amount",
                "SELECT * INTO copy FROM sales",
                "CREATE TABLE copy AS SELECT 1",
                "ATTACH '" + other + "' AS o",
                "VACUUM INTO '" + other + "'",
                "PRAGMA query_only = 0",
                "SELECT 1; DELETE FROM sales",
                "COMMIT; DELETE FROM sales",
                "SELECT 1; COMMIT; BEGIN READ WRITE; DELETE FROM sales; COMMIT",
                "EXPLAIN ANALYZE DELETE FROM sales",
                "SELECT set_config('transaction_read_only', 'off', true)",
                "DO $$ BEGIN DELETE FROM sales; END $$")) {
            assertThat(query(skill, sql).errorCode()).as(sql).isEqualTo("SQL_REJECTED");
        }

        assertThat(query(skill, "SELECT * FROM sales").orThrow().rows()).hasSize(3);
        assertThat(query(skill, "SELECT * FROM copy").success()).isFalse();
        assertThat(other).doesNotExist();
        if (postgres) {
            try (HikariDataSource superuser = Postgres.pool(url)) {
                assertThat(query(SqlSkill.postgres("sql", "", superuser), "SELECT 1")
                                .errorCode())
                        .isEqualTo("UNSAFE_ROLE");
            }
        }
    }
}
