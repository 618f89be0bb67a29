package dev.agentharness.config;

import dev.agentharness.core.json.Json;
import dev.cel.common.values.NullValue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Carries JSON into one evaluation and back. What comes back untouched is the JSON that went in, digit for digit. */
final class CelValues {
    private final IdentityHashMap<Object, JsonNode> origins = new IdentityHashMap<>();

    Object fromJson(JsonNode given, Shape shape) {
        JsonNode json = given.isNull() || given.isMissingNode() ? shape.whenMissing() : given;
        if (json.isNull()) {
            return NullValue.NULL_VALUE;
        }
        if (json.isString()) {
            return json.stringValue();
        }
        if (json.isBoolean()) {
            return json.booleanValue();
        }
        if (json.isIntegralNumber() && json.canConvertToLong() && !shape.is("number")) {
            return json.longValue();
        }
        Object value = json.isNumber()
                ? Double.valueOf(json.asString())
                : json.isArray() ? list(json, shape) : map(json, shape);
        origins.put(value, json);
        return value;
    }

    private Object list(JsonNode json, Shape shape) {
        return json.valueStream()
                .map(item -> fromJson(item, shape.item()))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private Object map(JsonNode json, Shape shape) {
        Map<String, Object> fields = new LinkedHashMap<>();
        Stream.concat(json.propertyNames().stream(), shape.fields().stream())
                .distinct()
                .forEach(name -> fields.put(name, fromJson(json.path(name), shape.field(name))));
        return fields;
    }

    JsonNode toJson(Object value) {
        JsonNode origin = origins.get(value);
        if (origin != null) {
            return origin.deepCopy();
        }
        if (value instanceof NullValue) {
            return JsonNodeFactory.instance.nullNode();
        }
        if (value instanceof Collection<?> items) {
            return JsonNodeFactory.instance
                    .arrayNode()
                    .addAll(items.stream().map(this::toJson).toList());
        }
        if (value instanceof Map<?, ?> fields) {
            ObjectNode object = Json.object();
            fields.forEach((name, field) -> object.set(String.valueOf(name), toJson(field)));
            return object;
        }
        if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            return Json.parse(number.toString());
        }
        if (value instanceof String
                || value instanceof Boolean
                || value instanceof Instant
                || value instanceof Duration) {
            return Json.tree(value);
        }
        throw new IllegalArgumentException("JSON cannot hold "
                + (value instanceof Double ? value : "a " + value.getClass().getSimpleName()));
    }
}
