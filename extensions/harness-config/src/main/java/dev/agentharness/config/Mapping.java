package dev.agentharness.config;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Works out a value from named ones. Written as a CEL expression, a constant, or an object or list of mappings. */
@FunctionalInterface
interface Mapping {
    JsonNode apply(Map<String, JsonNode> values);

    static Mapping of(Element written, Map<String, Shape> variables) {
        return of(written, variables, Shape.ANY);
    }

    /** An object's keys are checked against what {@code target} takes. */
    static Mapping of(Element written, Map<String, Shape> variables, Shape target) {
        if (written.value().isString()) {
            return new Expression(written, variables);
        }
        if (written.value().isContainer() && target.cannotBe(written.value().isArray() ? "array" : "object")) {
            throw written.mistake(
                    "must give a value of the type " + target.schema().get("type"));
        }
        if (written.value().isArray()) {
            List<Mapping> items = written.children().stream()
                    .map(item -> of(item, variables, target.item()))
                    .toList();
            return values -> JsonNodeFactory.instance
                    .arrayNode()
                    .addAll(items.stream().map(item -> item.apply(values)).toList());
        }
        if (!written.value().isObject()) {
            return values -> written.value();
        }
        Map<String, Mapping> fields = new LinkedHashMap<>();
        for (Element field : written.children()) {
            fields.put(
                    target.isClosed() ? field.keyAmong("field", target.fields()) : field.key(),
                    of(field, variables, target.field(field.key())));
        }
        target.required().forEach(written::required);
        return values -> {
            ObjectNode object = Json.object();
            fields.forEach((name, mapping) -> object.set(name, mapping.apply(values)));
            return object;
        };
    }

    /** The input of a skill or a flow, from one variable. With nothing written, it is that variable's value. */
    static <I> Function<JsonNode, I> input(
            Element written, String variable, Shape shape, JsonType<I> type, JsonSchema schema) {
        Mapping mapping = written.isPresent()
                ? of(written, Map.of(variable, shape), Shape.of(schema))
                : values -> requireNonNull(values.get(variable));
        return value -> {
            JsonNode input = mapping.apply(Map.of(variable, value)).deepCopy();
            // A schema seldom allows null where it allows a field to be left out.
            if (input instanceof ObjectNode fields && written.value().isObject()) {
                fields.removeNulls();
            }
            return type.parse(input.toString());
        };
    }
}
