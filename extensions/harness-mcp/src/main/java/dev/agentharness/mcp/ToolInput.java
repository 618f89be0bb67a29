package dev.agentharness.mcp;

import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.JsonSchema;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** A tool's arguments must be an object, so any other input, such as an agent's text, travels in one property. */
record ToolInput(JsonSchema schema) {
    private static final String PROPERTY = "input";

    Map<String, Object> published() {
        return Wire.map(
                (isObject() ? schema : JsonSchema.objectOf(Map.of(PROPERTY, schema), List.of(PROPERTY))).tree());
    }

    /** The JSON text of the input that these arguments carry. */
    String from(JsonNode arguments) {
        if (isObject()) {
            return arguments.toString();
        }
        if (arguments.size() != 1 || !arguments.has(PROPERTY)) {
            throw new InvalidValueException(List.of(PROPERTY + ": is required, and is the only argument"));
        }
        return arguments.path(PROPERTY).toString();
    }

    private boolean isObject() {
        JsonNode type = schema.tree().path("type");
        return type.isString() && type.stringValue().equals("object");
    }
}
