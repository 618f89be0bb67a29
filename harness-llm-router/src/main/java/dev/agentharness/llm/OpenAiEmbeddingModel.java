package dev.agentharness.llm;

import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A model behind OpenAI's embeddings endpoint, or a server that copies it. It does not retry. */
public final class OpenAiEmbeddingModel implements EmbeddingModel, AutoCloseable {
    private final Endpoint endpoint;
    private final int batchSize;

    private OpenAiEmbeddingModel(Builder settings, Provider provider) {
        this.endpoint = new Endpoint(settings, provider.baseUrl(), "/embeddings", provider.keyHeader(), Map.of());
        this.batchSize = settings.batchSize;
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public List<float[]> embed(List<String> texts) {
        List<float[]> vectors = new ArrayList<>();
        while (vectors.size() < texts.size()) {
            List<String> batch = texts.subList(vectors.size(), Math.min(texts.size(), vectors.size() + batchSize));
            RequestBody request = new RequestBody();
            batch.forEach(request.fields
                    .put("model", endpoint.model)
                    .put("encoding_format", "float")
                    .putArray("input")::add);
            vectors.addAll(endpoint.post(
                    request.toBytes(endpoint.extraBody),
                    CallContext.NONE,
                    (exchange, body) -> read(Json.mapper().readTree(body.rest(exchange::progress)), batch.size())));
        }
        return vectors;
    }

    private static List<float[]> read(JsonNode reply, int count) throws IOException {
        if (reply.hasNonNull("error")) {
            throw new Endpoint.ErrorInBody(reply);
        }
        JsonNode data = reply.path("data");
        float[][] vectors = new float[count][];
        for (int i = 0; i < count; i++) {
            int index = data.path(i).path("index").asInt(i);
            JsonNode numbers = data.path(i).path("embedding");
            if (data.size() != count
                    || index < 0
                    || index >= count
                    || vectors[index] != null
                    || numbers.isEmpty()
                    || numbers.size() != data.at("/0/embedding").size()) {
                throw new IOException(
                        "the reply does not hold one vector of one length for each of " + count + " texts");
            }
            vectors[index] = new float[numbers.size()];
            for (int j = 0; j < numbers.size(); j++) {
                vectors[index][j] = numbers.path(j).floatValue();
            }
        }
        return List.of(vectors);
    }

    @Override
    public String name() {
        return endpoint.name;
    }

    @Override
    public void close() {
        endpoint.close();
    }

    @Override
    public String toString() {
        return endpoint.toString();
    }

    /** A model's id is required, and a key or a base URL. */
    public static final class Builder extends EndpointBuilder<Builder> {
        private int batchSize = 64;

        private Builder() {}

        /** Asks for shorter vectors, from a model that can make them. */
        public Builder dimensions(int value) {
            return extraBody("dimensions", value);
        }

        /** The most texts in one request. By default 64. */
        public Builder batchSize(int value) {
            if (value < 1) {
                throw new IllegalArgumentException("batchSize must be at least 1, not " + value);
            }
            batchSize = value;
            return this;
        }

        public OpenAiEmbeddingModel build() {
            return new OpenAiEmbeddingModel(this, Provider.at(baseUrl));
        }
    }
}
