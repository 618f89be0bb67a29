package dev.agentharness.spring;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.store.RunStore;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.util.ClassUtils;

/** Chooses the store. A database that cannot be reached stops the start, since SQLite would not hold its runs. */
final class Stores {
    private static final Logger log = LoggerFactory.getLogger(Stores.class);
    private static final String PROXY = "org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy";

    private Stores() {}

    static RunStore open(@Nullable DataSource dataSource, HarnessProperties properties) {
        try {
            if (dataSource != null && isPostgres(dataSource)) {
                log.info("Runs are kept in the application's PostgreSQL");
                boolean mayBeProxy = ClassUtils.isPresent(PROXY, Stores.class.getClassLoader());
                return RunStore.postgres(
                        mayBeProxy ? Proxies.outsideTransactions(dataSource) : dataSource, properties.lease());
            }
        } catch (SQLException e) {
            throw new StoreException("Cannot reach the application's database: " + e.getMessage(), e);
        }
        Path file = Path.of(properties.sqliteFile()).toAbsolutePath();
        log.info("There is no PostgreSQL DataSource, so runs are kept in {}", file);
        return RunStore.sqlite(file);
    }

    private static boolean isPostgres(DataSource dataSource) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            return connection.getMetaData().getDatabaseProductName().equals("PostgreSQL");
        }
    }

    /** Apart, because spring-jdbc is optional. */
    private static final class Proxies {
        /** On the caller's connection the store would commit the caller's half-done work. */
        static DataSource outsideTransactions(DataSource dataSource) throws SQLException {
            return dataSource.isWrapperFor(TransactionAwareDataSourceProxy.class)
                    ? outsideTransactions(requireNonNull(dataSource
                            .unwrap(TransactionAwareDataSourceProxy.class)
                            .getTargetDataSource()))
                    : dataSource;
        }
    }
}
