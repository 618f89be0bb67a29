package dev.agentharness.testkit.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataSetTest {
    @TempDir
    Path dir;

    private DataSet read(String text) throws IOException {
        return DataSet.read(Files.writeString(dir.resolve("cases.jsonl"), text));
    }

    @Test
    void marksLineEndsAndBlankLinesChangeNothing() throws IOException {
        List<Case> clean =
                read("{\"id\":7,\"input\":\"é\"}\n{\"input\":\"b\"}\n").cases();
        assertThat(clean).extracting(Case::id).containsExactly("7", "#2");
        assertThat(read("\uFEFF{\"id\":7,\"input\":\"é\"} \r\n\r\n \r\n\uFEFF{\"input\":\"b\"}")
                        .cases())
                .isEqualTo(clean);
    }

    @Test
    void faultsNameTheirLineAndCause() throws IOException {
        String first = "{\"id\":\"a\",\"input\":1}\n\n";
        Map.of(
                        first,
                        "already used on line 1",
                        "{\"input\":",
                        "not valid JSON",
                        "{\"input\":1}{\"input\":2}",
                        "not valid JSON",
                        "[1]",
                        "with an \"input\"",
                        "{\"Input\":1}",
                        "with an \"input\"",
                        "{\"id\":[],\"input\":1}",
                        "\"id\" must be")
                .forEach((line, cause) ->
                        assertThatThrownBy(() -> read(first + line)).hasMessageContainingAll("line 3", cause));
        assertThatThrownBy(() -> read("\n")).hasMessageContaining("no cases");
        Path wide = Files.writeString(dir.resolve("wide"), first, StandardCharsets.UTF_16);
        assertThatThrownBy(() -> DataSet.read(wide)).hasMessageContaining("not UTF-8");
        try (java.io.RandomAccessFile huge = new java.io.RandomAccessFile(wide.toFile(), "rw")) {
            huge.setLength((64 << 20) + 1);
        }
        assertThatThrownBy(() -> DataSet.read(wide)).hasMessageContaining("64 MiB");
    }

    @Property(tries = 100, seed = "11")
    void anyTextIsReadAsItWasWritten(@ForAll String text) throws IOException {
        Path file = Files.createTempFile("cases", ".jsonl");
        try {
            Files.write(file, Json.mapper().writeValueAsBytes(Map.of("input", text)));
            assertThat(DataSet.read(file).cases())
                    .extracting(each -> each.input().stringValue())
                    .containsExactly(text);
        } finally {
            Files.delete(file);
        }
    }
}
