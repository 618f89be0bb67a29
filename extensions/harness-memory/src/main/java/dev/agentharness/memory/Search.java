package dev.agentharness.memory;

import dev.agentharness.core.error.HarnessException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.util.VectorUtil;
import org.jspecify.annotations.Nullable;

/** One query, ranked in the same way on both indexes. */
record Search(Index index, @Nullable Embedder embedder, Where where, String query, int limit) {
    private static final int MAX_QUERY = 4_000;
    private static final int MAX_TERMS = 256;
    private static final int CANDIDATES = 50;
    private static final double TEXT_WEIGHT = 0.2;

    Search {
        // A run's goal may be a whole document.
        query = query.substring(0, Math.min(query.length(), MAX_QUERY));
    }

    List<Match> run(SearchMode mode) {
        if (query.isBlank()) {
            return List.of();
        }
        List<Index.Hit> hits = mode == SearchMode.TEXT ? index.read(view -> byText(view, limit)) : byMeaning(mode);
        return hits.stream()
                .limit(limit)
                .map(hit -> new Match(hit.row().entry(), hit.score()))
                .toList();
    }

    private List<Index.Hit> byText(Index.View view, int count) throws IOException, SQLException {
        List<String> terms =
                Words.of(query).stream().distinct().limit(MAX_TERMS).toList();
        return terms.isEmpty() ? List.of() : view.byText(where, terms, count);
    }

    private List<Index.Hit> byMeaning(SearchMode mode) {
        if (embedder == null) {
            throw new IllegalStateException(
                    mode + " search needs an embedding model. Call embeddings(...) on the builder.");
        }
        String model = embedder.id();
        float[] vector = embedder.embed(List.of(query)).get(0);
        int count = mode == SearchMode.VECTOR ? limit : Math.max(limit, CANDIDATES);
        return index.read(view -> {
            List<Index.Hit> near = view.byVector(where, model, vector, count);
            if (!near.isEmpty() && near.get(0).score() == Index.STALE) {
                throw new HarnessException(
                        LongTermMemory.EMBEDDINGS_CHANGED,
                        "Entries in this scope were stored with another embedding model, or with none. Call reindex(), or search by TEXT.");
            }
            return mode == SearchMode.VECTOR ? near : blend(near, byText(view, count), vector);
        });
    }

    private static List<Index.Hit> blend(List<Index.Hit> near, List<Index.Hit> worded, float[] vector) {
        Map<String, Index.Hit> all = new HashMap<>();
        near.forEach(hit -> all.put(hit.row().id(), new Index.Hit(hit.row(), (1 - TEXT_WEIGHT) * hit.score())));
        for (Index.Hit hit : worded) {
            all.put(
                    hit.row().id(),
                    new Index.Hit(
                            hit.row(),
                            (1 - TEXT_WEIGHT)
                                            * VectorUtil.dotProduct(
                                                    vector, hit.row().vector())
                                    + TEXT_WEIGHT * hit.score() / worded.get(0).score()));
        }
        return all.values().stream()
                .sorted(Comparator.comparingDouble(Index.Hit::score)
                        .thenComparing(hit -> hit.row().id())
                        .reversed())
                .toList();
    }
}
