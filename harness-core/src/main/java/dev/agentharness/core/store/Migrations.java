package dev.agentharness.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** Brings a database's tables up to date. Script N makes version N, and records that in {@code harness_schema}. */
record Migrations(List<String> scripts) {
    private static final int LATEST = 1;

    static Migrations bundled(String dialect) {
        return new Migrations(IntStream.rangeClosed(1, LATEST)
                .mapToObj(version -> resource(dialect + "/V" + version + "__harness.sql"))
                .toList());
    }

    /**
     * Migrates if need be. A database that is up to date is only read, so its user needs no right to change tables.
     *
     * @param tableQuery gives a row if {@code harness_schema} exists
     * @param lock keeps other processes out for the rest of the transaction
     */
    void apply(Database database, String tableQuery, Database.Work<?> lock) {
        if (database.read(sql -> version(sql, tableQuery)) == scripts.size()) {
            return;
        }
        database.transaction(sql -> {
            lock.apply(sql);
            for (String script : scripts.subList(version(sql, tableQuery), scripts.size())) {
                sql.script(script);
            }
            return true;
        });
    }

    int version(Sql sql, String tableQuery) throws SQLException {
        int found = sql.query(tableQuery, row -> true).isEmpty()
                ? 0
                : sql.query("SELECT max(version) FROM harness_schema", row -> row.getInt(1))
                        .get(0);
        if (found > scripts.size()) {
            throw new StoreException(
                    "The database has schema version " + found + ", but this release knows versions up to "
                            + scripts.size() + ". Upgrade the library; nothing was changed.");
        }
        return found;
    }

    private static String resource(String name) {
        try (InputStream in = requireNonNull(Migrations.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
