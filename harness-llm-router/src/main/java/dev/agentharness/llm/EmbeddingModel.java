package dev.agentharness.llm;

import java.util.List;

/** Turns texts into vectors. Must be thread-safe. */
@FunctionalInterface
public interface EmbeddingModel {
    /**
     * One vector for each text, in order, all of one length.
     *
     * @throws ModelException as a chat model does
     */
    List<float[]> embed(List<String> texts);

    default float[] embed(String text) {
        return embed(List.of(text)).get(0);
    }

    /** Vectors of models with different names cannot be compared. */
    default String name() {
        return getClass().getSimpleName();
    }
}
