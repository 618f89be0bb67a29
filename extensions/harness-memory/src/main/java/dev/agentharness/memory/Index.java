package dev.agentharness.memory;

import dev.agentharness.core.error.StoreException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/** What differs between Lucene and PostgreSQL. Thread-safe. Both throw {@link StoreException} if the medium fails. */
interface Index extends AutoCloseable {
    /** The score of a row whose vector another model made. It comes first, so that it is noticed. */
    double STALE = Double.POSITIVE_INFINITY;

    record Hit(Row row, double score) {}

    interface Work<V, T> {
        T apply(V view) throws IOException, SQLException;
    }

    /** Rankings put the best first, and among equals the highest id. */
    interface View {
        /** In descending order of id. */
        List<Row> rows(Where where, int limit) throws IOException, SQLException;

        /** BM25, with the statistics of the chosen rows alone: another tenant's entries must not show in a score. */
        List<Hit> byText(Where where, List<String> terms, int limit) throws IOException, SQLException;

        /** Exact, so that any dimension works and a small tenant is not crowded out by a large one. */
        List<Hit> byVector(Where where, String model, float[] vector, int limit) throws IOException, SQLException;

        /** The JSON that {@link Embedder} keeps here. */
        String models() throws IOException, SQLException;
    }

    /** Read before changing anything: a read need not see this edit's own changes. */
    interface Edit extends View {
        /** Adds rows, or replaces those with the same ids. */
        void put(Collection<Row> rows) throws IOException, SQLException;

        int delete(Where where) throws IOException, SQLException;

        void models(String json) throws IOException, SQLException;
    }

    <T> T read(Work<View, T> work);

    /** Atomic, durable when it returns, and one at a time across processes. */
    <T> T write(Work<Edit, T> work);

    @Override
    void close();
}
