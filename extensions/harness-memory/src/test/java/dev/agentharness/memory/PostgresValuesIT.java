package dev.agentharness.memory;

import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.core.store.RunStore;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

class PostgresValuesIT extends ValuesContract {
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
    StructuredMemory open() {
        return StructuredMemory.postgres(pool);
    }

    @Override
    RunStore runs() {
        return RunStore.postgres(pool);
    }

    @Override
    DataSource database() {
        return pool;
    }
}
