package dev.agentharness.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Caller;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LuceneMemoryTest extends LongTermContract {
    @TempDir
    Path folder;

    @Override
    String address() {
        return folder.toString();
    }

    @Override
    LongTermMemory.Builder store() {
        return LongTermMemory.lucene(folder);
    }

    @Override
    void raiseStoredVersion() throws IOException {
        try (Directory directory = FSDirectory.open(folder);
                IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig())) {
            writer.setLiveCommitData(Map.of(LuceneIndex.FORMAT, "2").entrySet());
        }
    }

    @Test
    void erasedWordsLeaveTheFiles() throws IOException {
        LongTermMemory memory = with(null);
        List<Lesson> lessons = new ArrayList<>(numbered(200, "filler"));
        lessons.add(Lesson.of("note", "zqxwvk"));
        String id = memory.remember(ANN, lessons).get(200).id();
        assertThat(contents()).contains("qxwvk");

        memory.erase(ANNS, id);

        assertThat(contents()).doesNotContain("qxwvk");
    }

    private String contents() throws IOException {
        StringBuilder all = new StringBuilder();
        for (File file : folder.toFile().listFiles()) {
            all.append(Files.readString(file.toPath(), StandardCharsets.ISO_8859_1));
        }
        return all.toString();
    }

    @Test
    void aFolderOfOtherFilesIsLeftAlone() throws IOException {
        Path notes = Files.writeString(folder.resolve("_notes.txt"), "mine");

        assertThatThrownBy(() -> with(null)).hasMessageContaining("holds other files");
        assertThatThrownBy(() -> LongTermMemory.lucene(notes).open()).hasMessageContaining("not a folder");
        assertThat(notes).hasContent("mine");
    }

    @Test
    void anIndexOfFormatOneOpens() throws IOException {
        for (File file : new File("src/test/resources/format-1/lucene").listFiles()) {
            Files.copy(file.toPath(), folder.resolve(file.getName()));
        }
        LongTermMemory memory = with(Models.random(8, 1));

        assertThat(memory.needsReindex()).isFalse();
        for (SearchMode mode : SearchMode.values()) {
            assertThat(lessons(memory.search(ANNS, VPN.text(), 1, mode))).containsExactly(VPN);
        }
        memory.remember(ANN, PRINTER);
        assertThat(memory.list(ANNS, null, 5)).hasSize(2);
    }

    @Test
    void mergesAreKept() throws IOException {
        float[] vector = Models.random(16_000, 1).embed("any");
        LongTermMemory memory = with(texts -> Collections.nCopies(texts.size(), vector));
        // Segments of over 2 MB, since Lucene merges smaller ones within the commit.
        for (int batch = 0; batch < 16; batch++) {
            memory.remember(Caller.of("acme", "user" + batch), numbered(40, "note"));
        }

        try (Directory directory = FSDirectory.open(folder)) {
            assertThat(SegmentInfos.readLatestCommit(directory).size()).isLessThan(16);
        }
    }
}
