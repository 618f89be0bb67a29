package dev.agentharness.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.store.RunStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteValuesTest extends ValuesContract {
    @TempDir
    Path folder;

    @Override
    StructuredMemory open() {
        return StructuredMemory.sqlite(folder.resolve("runs?.db"));
    }

    @Override
    RunStore runs() {
        return RunStore.sqlite(folder.resolve("runs?.db"));
    }

    @Override
    DataSource database() {
        return Tables.sqlite(folder.resolve("runs?.db")).source();
    }

    @Test
    void tablesOfVersionOneOpen() throws IOException {
        Files.copy(Path.of("src/test/resources/format-1/values.db"), folder.resolve("runs?.db"));

        assertThat(open().get(ANN, SEAT)).contains(new Seat("aisle", 3));
    }
}
