package dev.agentharness.memory;

import dev.agentharness.llm.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2q.AllMiniLmL6V2QuantizedEmbeddingModel;
import java.util.Locale;
import java.util.Random;

/** Embedding models for tests. */
final class Models {
    private static final class MiniLm {
        static final AllMiniLmL6V2QuantizedEmbeddingModel MODEL = new AllMiniLmL6V2QuantizedEmbeddingModel();
    }

    private Models() {}

    static EmbeddingModel miniLm() {
        if (!"true".equals(System.getenv("DJL_OFFLINE")) || !"true".equals(System.getenv("OPT_OUT_TRACKING"))) {
            throw new IllegalStateException(
                    "Set DJL_OFFLINE=true and OPT_OUT_TRACKING=true, or the tokenizer sends telemetry.");
        }
        return texts -> texts.stream()
                .map(text -> MiniLm.MODEL.embed(text).content().vector())
                .toList();
    }

    /** The sum of a random vector for each word, for dimensions that MiniLM does not have. */
    static EmbeddingModel random(int dimensions, int seed) {
        return texts -> texts.stream()
                .map(text -> {
                    float[] vector = new float[dimensions];
                    for (String word : text.toLowerCase(Locale.ROOT).split("\\W+", -1)) {
                        Random random = new Random(31L * word.hashCode() + seed);
                        for (int i = 0; i < dimensions; i++) {
                            vector[i] += (float) random.nextGaussian();
                        }
                    }
                    return vector;
                })
                .toList();
    }
}
