package dev.agentharness.core.store;

import java.sql.SQLException;
import java.util.List;

/** What differs between the SQL databases: connections, row locks, and knowing who is alive. */
interface Database extends AutoCloseable {
    interface Work<T> {
        T apply(Sql sql) throws SQLException;
    }

    <T> T read(Work<T> work);

    /** For a query that adds many rows up into a few. */
    default <T> T summarise(Work<T> work) {
        return read(work);
    }

    /** For work in which each statement may commit by itself. */
    <T> T write(Work<T> work);

    <T> T transaction(Work<T> work);

    /** The clause, such as {@code FOR UPDATE}, if this database locks rows; else nothing. */
    String locking(String clause);

    /** The SQL type of payloads. */
    String bytesType();

    String register();

    void retire(String owner);

    boolean hasEnded(String owner);

    /** Those of the owners that have lost the right to their runs. */
    List<String> lapsed(List<String> owners);

    @Override
    void close();
}
