package dev.agentharness.langchain4j;

import dev.agentharness.llm.BridgedErrors;
import dev.agentharness.llm.EmbeddingModel;
import dev.agentharness.llm.ModelException;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import java.util.List;

/** A LangChain4j embedding model as an {@link EmbeddingModel}. Immutable; each setting returns a changed copy. */
public final class LangChain4jEmbeddingModel implements EmbeddingModel {
    private final String name;
    private final dev.langchain4j.model.embedding.EmbeddingModel model;
    private final BridgedErrors errors;

    private LangChain4jEmbeddingModel(
            String name, dev.langchain4j.model.embedding.EmbeddingModel model, BridgedErrors errors) {
        this.name = name;
        this.model = model;
        this.errors = errors;
    }

    /** The name keeps the vectors of different models apart. It is asked for because many models call themselves "unknown". */
    public static LangChain4jEmbeddingModel of(String name, dev.langchain4j.model.embedding.EmbeddingModel model) {
        return new LangChain4jEmbeddingModel(name, model, BridgedErrors.DEFAULT);
    }

    /** Says that the model was built with {@code maxRetries(0)}, so that passing faults are retryable. */
    public LangChain4jEmbeddingModel withoutOwnRetries() {
        return new LangChain4jEmbeddingModel(name, model, errors.withoutClientRetries());
    }

    /** Shows the provider's words in errors, with these values masked. Give the model's key. */
    public LangChain4jEmbeddingModel quotingErrors(String... secrets) {
        return new LangChain4jEmbeddingModel(name, model, errors.quoting(secrets));
    }

    @Override
    public List<float[]> embed(List<String> texts) {
        if (texts.isEmpty()) {
            return List.of();
        }
        if (texts.stream().anyMatch(String::isBlank)) {
            throw new ModelException(ModelException.Kind.FATAL, name + ": LangChain4j cannot embed a blank text");
        }
        List<float[]> vectors;
        try {
            vectors = model.embedAll(texts.stream().map(TextSegment::from).toList()).content().stream()
                    .map(Embedding::vector)
                    .toList();
        } catch (RuntimeException e) {
            throw Failures.classify(name, e, errors);
        }
        if (vectors.size() != texts.size()
                || vectors.stream().anyMatch(vector -> vector.length == 0 || vector.length != vectors.get(0).length)) {
            throw new ModelException(
                    ModelException.Kind.FALLBACK,
                    name + ": the reply does not hold one vector of one length for each of " + texts.size() + " texts");
        }
        return vectors;
    }

    @Override
    public String name() {
        return name;
    }
}
