package dev.agentharness.memory;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

class PostgresMemoryIT extends LongTermContract {
    private HikariDataSource pool;

    @BeforeEach
    void connect() throws SQLException {
        pool = Postgres.schema();
    }

    @AfterEach
    void disconnect() {
        pool.close();
    }

    @Override
    String address() {
        return pool.getJdbcUrl();
    }

    @Override
    LongTermMemory.Builder store() {
        return LongTermMemory.postgres(pool);
    }

    @Override
    void raiseStoredVersion() throws SQLException {
        Postgres.execute(pool, "INSERT INTO harness_memory_schema VALUES (2)");
    }
}
