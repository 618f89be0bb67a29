package dev.agentharness.memory;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import javax.sql.DataSource;

/** The server that {@code .ci/with-pgvector} starts. */
final class Postgres {
    private Postgres() {}

    /** A pool on a new schema. */
    static HikariDataSource schema() throws SQLException {
        String server = requireNonNull(System.getenv("PGVECTOR_URL"), "Run this test through .ci/with-pgvector");
        String schema = "s" + UUID.randomUUID().toString().replace("-", "");
        HikariDataSource pool = pool(server + "&currentSchema=" + schema);
        execute(pool, "CREATE SCHEMA " + schema);
        return pool;
    }

    static HikariDataSource pool(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        pool.setMaximumPoolSize(3);
        return pool;
    }

    static void execute(DataSource pool, String sql) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
