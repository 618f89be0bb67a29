package dev.agentharness.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.EmbeddingModel;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.util.VectorUtil;
import org.jspecify.annotations.Nullable;

/**
 * Makes unit vectors, and knows which model made them. A name alone does not tell: two models may sit behind one adapter
 * or one alias. So a model is also known by its vector for a fixed sentence.
 */
final class Embedder {
    private static final String PROBE = "Which embedding model turned this sentence into numbers?";
    /** Hosted models vary a little from call to call. */
    private static final double SAME_MODEL = 0.99;
    /** What pgvector can hold. */
    private static final int MAX_DIMENSIONS = 16_000;

    private static final JsonType<Known[]> KNOWN = JsonType.of(Known[].class);

    record Known(String name, float[] probe) {}

    record Identity(String id, int dimensions) {}

    private final EmbeddingModel model;
    private final Index index;
    private volatile @Nullable Identity identity;

    Embedder(EmbeddingModel model, Index index) {
        this.model = model;
        this.index = index;
    }

    String id() {
        return identity().id();
    }

    List<float[]> embed(List<String> texts) {
        int dimensions = identity().dimensions();
        List<float[]> vectors = call(texts);
        if (vectors.stream().anyMatch(vector -> vector.length != dimensions)) {
            throw faulty("changed its dimension from " + dimensions + " while in use");
        }
        return vectors;
    }

    private Identity identity() {
        Identity found = identity;
        if (found == null) {
            // A lambda's class has another name in each process.
            Known self = new Known(
                    model.name().contains("$$Lambda") ? "" : model.name(),
                    call(List.of(PROBE)).get(0));
            found = new Identity(index.write(edit -> register(self, edit)).toString(), self.probe().length);
            identity = found;
        }
        return found;
    }

    private static Integer register(Known self, Index.Edit edit) throws IOException, SQLException {
        List<Known> known = new ArrayList<>(List.of(KNOWN.decode(edit.models().getBytes(UTF_8))));
        for (int id = 0; id < known.size(); id++) {
            Known other = known.get(id);
            if (other.name().equals(self.name())
                    && other.probe().length == self.probe().length
                    && VectorUtil.dotProduct(other.probe(), self.probe()) >= SAME_MODEL) {
                return id;
            }
        }
        known.add(self);
        edit.models(new String(KNOWN.encode(known.toArray(Known[]::new)), UTF_8));
        return known.size() - 1;
    }

    private List<float[]> call(List<String> texts) {
        List<float[]> vectors = model.embed(texts);
        if (vectors.size() != texts.size()) {
            throw faulty("gave " + vectors.size() + " vectors for " + texts.size() + " texts");
        }
        return vectors.stream().map(this::unit).toList();
    }

    private float[] unit(float[] vector) {
        if (vector.length > MAX_DIMENSIONS) {
            throw faulty("has " + vector.length + " dimensions, and the limit is " + MAX_DIMENSIONS);
        }
        double squares = 0;
        for (double number : vector) {
            squares += number * number;
        }
        if (squares == 0 || !Double.isFinite(squares)) {
            throw faulty("gave a vector that is empty, zero or not finite");
        }
        double length = Math.sqrt(squares);
        float[] unit = new float[vector.length];
        for (int i = 0; i < unit.length; i++) {
            unit[i] = (float) (vector[i] / length);
        }
        return unit;
    }

    private HarnessException faulty(String fault) {
        return new HarnessException("BAD_EMBEDDING", "The embedding model " + model.name() + " " + fault + ".");
    }
}
