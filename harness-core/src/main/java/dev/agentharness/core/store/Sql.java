package dev.agentharness.core.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One connection in auto-commit mode, with its prepared statements. Used by one thread at a time. */
final class Sql implements AutoCloseable {
    interface Row<T> {
        T read(ResultSet row) throws SQLException;
    }

    private final Connection connection;
    private final boolean pipelined;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    private final List<String> waiting = new ArrayList<>();
    private final List<@Nullable Object> waitingParameters = new ArrayList<>();

    /** {@code pipelined} says that the driver takes several statements as one, and that this saves round trips. */
    Sql(Connection connection, boolean pipelined) {
        this.connection = connection;
        this.pipelined = pipelined;
    }

    /** Runs statements that have no parameters and whose results do not matter. */
    void script(String statements) throws SQLException {
        sendWaiting();
        try (Statement statement = connection.createStatement()) {
            statement.executeUpdate(statements);
        }
    }

    <T> T transaction(String begin, Database.Work<T> work) throws SQLException {
        try {
            batchLater(begin, List.of(List.of()));
            T result = work.apply(this);
            update("COMMIT");
            return result;
        } catch (Throwable e) {
            waiting.clear();
            waitingParameters.clear();
            try {
                script("ROLLBACK");
            } catch (SQLException alreadyOver) {
                e.addSuppressed(alreadyOver);
            }
            throw e;
        }
    }

    int update(String sql, @Nullable Object... parameters) throws SQLException {
        return updateOne(sql, Arrays.asList(parameters));
    }

    private int updateOne(String sql, List<@Nullable Object> parameters) throws SQLException {
        if (waiting.isEmpty()) {
            return bind(prepare(sql), parameters).executeUpdate();
        }
        waiting.add(sql);
        waitingParameters.addAll(parameters);
        return sendWaiting();
    }

    /** As {@link #batch}, in a transaction, when the counts do not matter. A lone row may travel with the next statement. */
    void batchLater(String sql, List<List<@Nullable Object>> rows) throws SQLException {
        if (pipelined && rows.size() == 1) {
            waiting.add(sql);
            waitingParameters.addAll(rows.get(0));
        } else {
            batch(sql, rows);
        }
    }

    /** Gives the last statement's update count. */
    private int sendWaiting() throws SQLException {
        if (waiting.isEmpty()) {
            return 0;
        }
        PreparedStatement statement = bind(prepare(String.join("; ", waiting)), waitingParameters);
        waiting.clear();
        waitingParameters.clear();
        int count = 0;
        for (statement.execute(); statement.getUpdateCount() >= 0; statement.getMoreResults()) {
            count = statement.getUpdateCount();
        }
        return count;
    }

    /** Runs the statement for each row of parameters, in one round trip, and gives the update counts. */
    int[] batch(String sql, List<List<@Nullable Object>> rows) throws SQLException {
        if (rows.size() <= 1) {
            return rows.isEmpty() ? new int[0] : new int[] {updateOne(sql, rows.get(0))};
        }
        sendWaiting();
        PreparedStatement statement = prepare(sql);
        for (List<@Nullable Object> row : rows) {
            bind(statement, row).addBatch();
        }
        return statement.executeBatch();
    }

    <T> List<T> query(String sql, Row<T> reader, @Nullable Object... parameters) throws SQLException {
        sendWaiting();
        try (ResultSet rows = bind(prepare(sql), Arrays.asList(parameters)).executeQuery()) {
            List<T> results = new ArrayList<>();
            while (rows.next()) {
                results.add(reader.read(rows));
            }
            return results;
        }
    }

    private PreparedStatement prepare(String sql) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            prepared.put(sql, statement);
        }
        return statement;
    }

    private static PreparedStatement bind(PreparedStatement statement, List<@Nullable Object> parameters)
            throws SQLException {
        for (int i = 0; i < parameters.size(); i++) {
            statement.setObject(i + 1, parameters.get(i));
        }
        return statement;
    }

    /** A driver may close a statement that failed, or leave half a batch in it. */
    void forgetStatements() throws SQLException {
        List<PreparedStatement> statements = List.copyOf(prepared.values());
        prepared.clear();
        for (PreparedStatement statement : statements) {
            statement.close();
        }
    }

    @Override
    public void close() throws SQLException {
        try (connection) {
            forgetStatements();
        }
    }
}
