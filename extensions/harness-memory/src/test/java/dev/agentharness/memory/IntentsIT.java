package dev.agentharness.memory;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.core.Caller;
import dev.agentharness.core.json.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** How often the nearest other utterance has the same intent. It prints the figures in docs/performance.md. */
@Tag("corpus")
class IntentsIT {
    private static final Caller CALLER = Caller.ANONYMOUS;

    private final Map<String, float[]> vectors = new HashMap<>();

    @Test
    void theDefaultIsTheBestModeOnBothIndexes(@TempDir Path folder) throws Exception {
        List<JsonNode> utterances =
                Files.readAllLines(Path.of(System.getProperty("corpus"), "intents", "banking77.jsonl")).stream()
                        .map(Json::parse)
                        .toList();
        try (HikariDataSource pool = Postgres.schema()) {
            measure("Lucene", LongTermMemory.lucene(folder), utterances);
            measure("PostgreSQL", LongTermMemory.postgres(pool), utterances);
        }
    }

    private void measure(String name, LongTermMemory.Builder store, List<JsonNode> utterances) {
        try (LongTermMemory memory = store.embeddings(texts -> texts.stream()
                        .map(text -> vectors.computeIfAbsent(text, Models.miniLm()::embed))
                        .toList())
                .open()) {
            Map<String, String> intents = new HashMap<>();
            utterances.forEach(each -> intents.put(
                    each.path("text").asString(), each.path("intent").asString()));
            memory.remember(
                    CALLER,
                    intents.keySet().stream()
                            .map(text -> Lesson.of("question", text))
                            .toList());
            assertThat(memory.list(MemoryScope.of(CALLER), null, 1_000)).hasSameSizeAs(utterances);

            Map<SearchMode, Long> right = new EnumMap<>(SearchMode.class);
            for (SearchMode mode : SearchMode.values()) {
                right.put(mode, agreeing(intents, text -> memory.search(MemoryScope.of(CALLER), text, 2, mode)));
            }
            System.out.println(name + ": " + right + " of " + intents.size());

            assertThat(agreeing(intents, text -> memory.recall(CALLER, text, 2)))
                    .isEqualTo(Collections.max(right.values()));
        }
    }

    private static long agreeing(Map<String, String> intents, Function<String, List<Match>> search) {
        return intents.keySet().stream()
                .filter(text -> search.apply(text).stream()
                        .map(match -> match.entry().lesson().conclusion())
                        .filter(other -> !other.equals(text))
                        .limit(1)
                        .anyMatch(other -> intents.get(other).equals(intents.get(text))))
                .count();
    }
}
