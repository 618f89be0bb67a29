package dev.agentharness.memory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.store.RunStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** Transactions over a set of tables that has a version of its own, beside the runs' tables. */
record Tables(DataSource source, boolean postgres) {
    private static final int VERSION = 1;
    private static final int TIMEOUT_MILLIS = 60_000;

    interface Reader<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** One transaction. */
    record Session(Connection connection) {
        void script(String statements) throws SQLException {
            try (Statement statement = connection.createStatement()) {
                statement.execute(statements);
            }
        }

        /** Runs the statement for each row of parameters, and says how many rows changed. */
        int update(String sql, List<? extends List<?>> rows) throws SQLException {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                for (List<?> row : rows) {
                    bind(statement, row).addBatch();
                }
                return IntStream.of(statement.executeBatch()).sum();
            }
        }

        <T> List<T> query(String sql, List<?> parameters, Reader<T> reader) throws SQLException {
            try (PreparedStatement statement = connection.prepareStatement(sql);
                    ResultSet rows = bind(statement, parameters).executeQuery()) {
                List<T> results = new ArrayList<>();
                while (rows.next()) {
                    results.add(reader.read(rows));
                }
                return results;
            }
        }

        private static PreparedStatement bind(PreparedStatement statement, List<?> parameters) throws SQLException {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setObject(i + 1, parameters.get(i));
            }
            return statement;
        }
    }

    static Tables sqlite(Path file) {
        // It refuses a file that will not do, with the reason, and turns on the write-ahead log.
        RunStore.sqlite(file).close();
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(TIMEOUT_MILLIS);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.enableFullSync(true);
        config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
        SQLiteDataSource source = new SQLiteDataSource(config);
        source.setUrl("jdbc:sqlite:" + file.toAbsolutePath().toUri());
        return new Tables(source, false);
    }

    /** Sees one moment of the database. */
    <T> T read(Index.Work<Session, T> work) {
        return transaction(postgres ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" : "BEGIN", work);
    }

    /** The timeout ends the transaction of a frozen process, whose locks would hold up all others. */
    <T> T write(Index.Work<Session, T> work) {
        return transaction(
                postgres
                        ? "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = "
                                + TIMEOUT_MILLIS / 2
                        : "BEGIN IMMEDIATE",
                work);
    }

    private <T> T transaction(String begin, Index.Work<Session, T> work) {
        try (Connection connection = source.getConnection()) {
            connection.setAutoCommit(true);
            connection.setNetworkTimeout(Runnable::run, TIMEOUT_MILLIS);
            Session session = new Session(connection);
            session.script(begin);
            try {
                T result = work.apply(session);
                session.script("COMMIT");
                return result;
            } catch (Throwable e) {
                try {
                    session.script("ROLLBACK");
                } catch (SQLException alreadyOver) {
                    e.addSuppressed(alreadyOver);
                }
                throw e;
            }
        } catch (SQLException | IOException e) {
            // A batch's own message quotes its parameters.
            Exception cause = e instanceof SQLException sql ? requireNonNullElse(sql.getNextException(), sql) : e;
            throw new StoreException("The memory's database failed: " + cause.getMessage(), cause);
        }
    }

    /** Brings the tables {@code harness_NAME*} up to date. If they are, that takes no right to change tables. */
    Tables migrated(String name) {
        if (read(session -> version(session, name)) == VERSION) {
            return this;
        }
        return write(session -> {
            if (postgres) {
                session.script("SELECT pg_advisory_xact_lock(hashtext('harness_schema'))");
            }
            for (int version = version(session, name) + 1; version <= VERSION; version++) {
                String resource = "V" + version + "__" + name + (postgres ? "_postgres.sql" : "_sqlite.sql");
                try (InputStream in = requireNonNull(Tables.class.getResourceAsStream(resource), resource)) {
                    // SQLite's driver would run the first statement and no more.
                    for (String statement :
                            new String(in.readAllBytes(), UTF_8).strip().split(";\\R", -1)) {
                        session.script(statement);
                    }
                }
            }
            return this;
        });
    }

    private int version(Session session, String name) throws SQLException {
        String table = "harness_" + name + "_schema";
        String exists = postgres
                ? "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?"
                : "SELECT 1 FROM sqlite_master WHERE name = ?";
        int found = session.query(exists, List.of(table), row -> true).isEmpty()
                ? 0
                : session.query("SELECT max(version) FROM " + table, List.of(), row -> row.getInt(1))
                        .get(0);
        if (found > VERSION) {
            throw new StoreException(table + " has version " + found + ", but this release knows versions up to "
                    + VERSION + ". Upgrade the library; nothing was changed.");
        }
        return found;
    }
}
