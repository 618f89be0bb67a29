package dev.agentharness.config;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The declared state of a graph, and the changes that its nodes make to it. */
final class StateSchema {
    static final String VARIABLE = "state";

    final JsonType<JsonNode> type;
    final Shape shape;

    /** The schema with nothing required, for the fields that one node sets. */
    private final JsonSchema changes;

    StateSchema(Element declared) {
        declared.required("properties");
        ObjectNode tree = declared.schema().tree();
        tree.putIfAbsent("type", JsonNodeFactory.instance.stringNode("object"));
        tree.putIfAbsent("additionalProperties", JsonNodeFactory.instance.booleanNode(false));
        type = JsonType.of(JsonSchema.of(tree));
        shape = Shape.of(type.schema());
        if (shape.cannotBe("object")) {
            throw declared.get("type").mistake("must be object, since a state has fields");
        }
        if (shape.isClosed()) {
            declared.get("required").children().forEach(field -> field.among("field", shape.fields()));
        }
        changes = JsonSchema.of(tree.retain("type", "properties", "$defs", "definitions"));
    }

    /** What a {@code set} does, given the state and one more variable. Every value sees the state as it was before. */
    BiFunction<JsonNode, JsonNode, JsonNode> setter(Element set, String variable, Shape other) {
        return setter(
                set,
                Map.of(VARIABLE, shape, variable, other),
                (state, value) -> Map.of(VARIABLE, state, variable, value));
    }

    UnaryOperator<JsonNode> setter(Element set) {
        BiFunction<JsonNode, JsonNode, JsonNode> setter =
                setter(set, Map.of(VARIABLE, shape), (state, none) -> Map.of(VARIABLE, state));
        return state -> setter.apply(state, state);
    }

    private BiFunction<JsonNode, JsonNode, JsonNode> setter(
            Element set, Map<String, Shape> variables, BiFunction<JsonNode, JsonNode, Map<String, JsonNode>> values) {
        if (!set.isPresent()) {
            return (state, value) -> state;
        }
        set.children().forEach(field -> field.keyAmong("field", shape.fields()));
        Mapping mapping = Mapping.of(set, variables, Shape.of(changes));
        return (state, value) -> with(state, (ObjectNode) mapping.apply(values.apply(state, value)));
    }

    /** A copy of the state with these fields, which must fit their schemas. Null removes a field. */
    JsonNode with(JsonNode state, ObjectNode fields) {
        ObjectNode next = Json.object().setAll((ObjectNode) state);
        for (String name : fields.propertyNames()) {
            if (fields.get(name).isNull()) {
                if (shape.required().contains(name)) {
                    throw new InvalidValueException(List.of(name + ": the state requires it, so it cannot be null"));
                }
                next.remove(name);
            }
        }
        return next.setAll((ObjectNode) changes.conform(fields.removeNulls()));
    }

    /** A value for one field, which must fit its schema. */
    JsonNode fitted(String field, JsonNode value) {
        return requireNonNullElse(
                with(Json.object(), Json.object().set(field, value)).get(field), value);
    }
}
