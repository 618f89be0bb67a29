package dev.agentharness.langchain4j;

import dev.agentharness.core.json.Json;
import dev.langchain4j.data.message.AiMessage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A reply's thinking and signatures as JSON, which providers want back in the next turn. */
final class Reasoning {
    private Reasoning() {}

    static JsonNode save(AiMessage message) {
        ObjectNode state = Json.object();
        if (message.thinking() != null) {
            state.put("thinking", message.thinking());
        }
        // Other values are a provider's own classes, which stored data may not name.
        message.attributes().forEach((name, value) -> {
            if (value instanceof String
                    || (value instanceof List<?> list && list.stream().allMatch(String.class::isInstance))) {
                state.withObjectProperty("attributes").set(name, Json.tree(value));
            }
        });
        return state;
    }

    static AiMessage.Builder restore(JsonNode state) {
        Map<String, Object> attributes = new HashMap<>();
        state.path("attributes")
                .forEachEntry(
                        (name, value) -> attributes.put(name, Json.mapper().treeToValue(value, Object.class)));
        return AiMessage.builder()
                .thinking(state.path("thinking").stringValue(null))
                .attributes(attributes);
    }
}
