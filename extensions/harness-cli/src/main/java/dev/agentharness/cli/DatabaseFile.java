package dev.agentharness.cli;

import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.store.ForwardingStore;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Option;

/** The {@code --db} option. */
final class DatabaseFile {
    @Option(names = "--db", paramLabel = "PATH", description = "The SQLite file of runs; by default runs.db.")
    Path file = Path.of("runs.db");

    RunStore openOrCreate() {
        return RunStore.sqlite(file);
    }

    /** Opening a store makes its file and its tables, which a mistyped path must not get. */
    RunStore open() {
        if (!Files.isRegularFile(file)) {
            throw new CommandException("There is no database " + file + ". Name one with --db.");
        }
        try (Connection connection =
                        DriverManager.getConnection("jdbc:sqlite:" + file.toUri() + "?busy_timeout=30000");
                ResultSet tables = connection.getMetaData().getTables(null, null, "harness_schema", null)) {
            if (!tables.next()) {
                throw new CommandException(file + " is not a database of runs.");
            }
        } catch (SQLException e) {
            throw new CommandException("Cannot use " + file + ": " + e.getMessage());
        }
        return openOrCreate();
    }

    /** A runtime for looking at runs, which changes none. */
    HarnessRuntime reader() {
        return runtime(new ForwardingStore(open()) {
            @Override
            public void reap(String self) {}
        });
    }

    /** A runtime that executes a run only while the command waits for its result, and leaves all others to their owners. */
    static HarnessRuntime runtime(RunStore store, Flow<?, ?>... flows) {
        RunStore claimingNothing = new ForwardingStore(store) {
            @Override
            public List<StoredRun> claimDue(Set<String> names, long now, int limit, String owner) {
                return List.of();
            }
        };
        return HarnessRuntime.builder()
                .store(claimingNothing)
                .flows(flows)
                .closeOnShutdown()
                .build();
    }
}
