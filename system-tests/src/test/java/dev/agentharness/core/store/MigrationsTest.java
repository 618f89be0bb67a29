package dev.agentharness.core.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunOptions;
import dev.agentharness.system.Postgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"sqlite", "postgres"})
class MigrationsTest {
    private static final String SECOND =
            "ALTER TABLE harness_runs ADD COLUMN note text; UPDATE harness_runs SET note = 'migrated'; INSERT INTO harness_schema (version) VALUES (%d);";
    private static final Flow<String, String> FLOW =
            Flow.of("f", String.class, String.class, (in, run) -> run.ask("q", in, String.class, Duration.ofDays(1)));

    @Parameter
    String dialect;

    @TempDir
    Path folder;

    private HikariDataSource pool;
    private int current;

    @BeforeEach
    void storeARun() {
        pool = Postgres.pool(Postgres.shared().newSchema());
        current = Migrations.bundled(dialect).scripts().size();
        try (HarnessRuntime runtime =
                HarnessRuntime.builder().store(new SqlStore(open())).build()) {
            runtime.run(FLOW, "?", RunOptions.id("r"));
        }
    }

    @AfterEach
    void closePool() {
        pool.close();
    }

    private Database open(String... more) {
        Migrations migrations = new Migrations(Stream.concat(
                        Migrations.bundled(dialect).scripts().stream(),
                        Stream.of(more).map(script -> script.formatted(current + 1)))
                .toList());
        return dialect.equals("sqlite")
                ? SqliteDatabase.open(folder.resolve("runs.db"), migrations)
                : PostgresDatabase.open(pool, Duration.ofSeconds(30), migrations);
    }

    private static void assertTheRunGoesOn(Database database) {
        try (HarnessRuntime runtime = HarnessRuntime.builder()
                .store(new SqlStore(database))
                .flows(FLOW)
                .build()) {
            runtime.answer(runtime.pending(RunFilter.all()).items().get(0).id(), "yes", "test");
            assertThat(runtime.handle("r").result().output().asString()).isEqualTo("yes");
        }
    }

    @Test
    void ofSeveralThatOpenTogetherOneMigratesAndTheOlderReleaseIsThenRefused() {
        var opening = Stream.generate(
                        () -> CompletableFuture.supplyAsync(() -> open(SECOND), task -> new Thread(task).start()))
                .limit(4)
                .toList();
        opening.forEach(database -> database.join().close());

        Database migrated = open(SECOND);
        List<String> notes = migrated.read(sql -> sql.query("SELECT note FROM harness_runs", row -> row.getString(1)));
        assertThat(notes).containsExactly("migrated");
        assertTheRunGoesOn(migrated);
        assertThatThrownBy(this::open).hasMessageContainingAll("schema version " + (current + 1), "up to " + current);
    }

    @Test
    void aMigrationThatFailsHalfwayChangesNothing() {
        assertThatThrownBy(() -> open("DELETE FROM harness_entries; INSERT INTO no_such_table VALUES (%d);"))
                .hasMessageContaining("no_such_table");

        assertTheRunGoesOn(open());
    }
}
