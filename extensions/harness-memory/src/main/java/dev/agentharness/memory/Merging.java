package dev.agentharness.memory;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.Hashes;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.lucene.util.VectorUtil;

/** Decides which lessons say the same. Likeness alone would merge "invoice 17 is paid" with "invoice 18 is paid". */
final class Merging {
    private static final double SAME_WORDS = 0.8;
    private static final double SAME_MEANING = 0.95;

    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{M}\\p{N}]+");

    private Merging() {}

    /** The entities, and the numbers in the conclusion; or all its words, if no entity says what it is about. */
    static String topic(Lesson lesson) {
        return Hashes.of(Json.tree(List.of(
                        lesson.entities().stream()
                                .map(Words::folded)
                                .distinct()
                                .sorted()
                                .toList(),
                        WORD.matcher(Words.folded(lesson.conclusion()))
                                .results()
                                .map(MatchResult::group)
                                .filter(word -> lesson.entities().isEmpty()
                                        || word.codePoints().anyMatch(Character::isDigit))
                                .toList()))
                .toString());
    }

    /** Stores the rows of one user, each in the place of a near-duplicate among the {@code live} rows if there is one. */
    static List<MemoryEntry> store(List<Row> fresh, Where live, Index.Edit edit) throws IOException, SQLException {
        Map<String, List<Row>> topics = new HashMap<>();
        for (Row row : edit.rows(live.oneOf(Where.TOPIC, fresh.stream().map(Row::topic)), Integer.MAX_VALUE)) {
            topics.computeIfAbsent(row.topic(), topic -> new ArrayList<>()).add(row);
        }
        Map<String, Row> changed = new LinkedHashMap<>();
        List<String> ids = new ArrayList<>();
        for (Row row : fresh) {
            List<Row> others = topics.computeIfAbsent(row.topic(), topic -> new ArrayList<>());
            Row merged = others.stream()
                    .filter(other -> alike(row, other))
                    .findFirst()
                    .map(twin -> withId(row, twin.id()))
                    .orElse(row);
            others.removeIf(other -> other.id().equals(merged.id()));
            others.add(merged);
            changed.put(merged.id(), merged);
            ids.add(merged.id());
        }
        edit.put(changed.values());
        return ids.stream().map(id -> requireNonNull(changed.get(id)).entry()).toList();
    }

    private static boolean alike(Row one, Row other) {
        if (!one.model().isEmpty()
                && one.model().equals(other.model())
                && VectorUtil.dotProduct(one.vector(), other.vector()) >= SAME_MEANING) {
            return true;
        }
        String text = one.entry().lesson().conclusion();
        String otherText = other.entry().lesson().conclusion();
        Set<String> words = new HashSet<>(Words.of(text));
        Set<String> otherWords = new HashSet<>(Words.of(otherText));
        long common = words.stream().filter(otherWords::contains).count();
        return text.equals(otherText)
                || (common > 0 && common >= SAME_WORDS * (words.size() + otherWords.size() - common));
    }

    private static Row withId(Row row, String id) {
        MemoryEntry entry = row.entry();
        return new Row(
                new MemoryEntry(
                        id,
                        entry.tenant(),
                        entry.user(),
                        entry.lesson(),
                        entry.runId(),
                        entry.storedAt(),
                        entry.expiresAt()),
                row.topic(),
                row.model(),
                row.vector());
    }
}
