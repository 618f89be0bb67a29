package dev.agentharness.core.json;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Mends the slips in a value that lose nothing, where its schema leaves no doubt about what was meant. */
final class Coercions {
    // Bounded, so that 1e999999999 is never expanded.
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d{0,99})(\\.\\d{1,100})?([eE][+-]?\\d{1,2})?");

    private final JsonNode root;

    Coercions(JsonNode root) {
        this.root = root;
    }

    JsonNode apply(JsonNode value) {
        return apply(value, root);
    }

    private JsonNode apply(JsonNode value, JsonNode declared) {
        JsonNode schema = choose(value, resolve(declared));
        if (value.isObject()) {
            return object(value, schema);
        }
        if (value.isArray()) {
            ArrayNode items = JsonNodeFactory.instance.arrayNode();
            value.forEach(item -> items.add(apply(item, schema.path("items"))));
            return items;
        }
        return scalar(value, schema);
    }

    private JsonNode object(JsonNode value, JsonNode schema) {
        ObjectNode mended = Json.object();
        for (Map.Entry<String, JsonNode> field : value.properties()) {
            JsonNode property = schema.path("properties").path(field.getKey());
            boolean leftOut = field.getValue().isNull()
                    && refusesNull(property)
                    && !lists(schema.path("required"), field.getKey());
            if (!leftOut) {
                mended.set(
                        field.getKey(),
                        apply(
                                field.getValue(),
                                property.isMissingNode() ? schema.path("additionalProperties") : property));
            }
        }
        return mended;
    }

    private static JsonNode scalar(JsonNode value, JsonNode schema) {
        JsonNode types = schema.path("type");
        if (value.isNull() || value.isIntegralNumber() || lists(types, "string")) {
            return value;
        }
        String text = value.asString();
        if (lists(types, "boolean") && (text.equals("true") || text.equals("false"))) {
            return JsonNodeFactory.instance.booleanNode(text.equals("true"));
        }
        if (!NUMBER.matcher(text).matches()) {
            return value;
        }
        if (lists(types, "number")) {
            return Json.parse(text);
        }
        BigDecimal number = new BigDecimal(text).stripTrailingZeros();
        return lists(types, "integer") && number.scale() <= 0 ? Json.parse(number.toPlainString()) : value;
    }

    private boolean refusesNull(JsonNode declared) {
        JsonNode schema = resolve(declared);
        if (schema.has("type")) {
            return !lists(schema.path("type"), "null");
        }
        return schema.has("anyOf")
                && schema.path("anyOf").valueStream().noneMatch(choice -> lists(choice.path("type"), "null"));
    }

    /** The one alternative that the value can have meant, going by null-ness and tags; else the schema itself. */
    private JsonNode choose(JsonNode value, JsonNode schema) {
        List<JsonNode> fitting = schema.path(schema.has("oneOf") ? "oneOf" : "anyOf")
                .valueStream()
                .map(this::resolve)
                .filter(choice -> !choice.path("type").asString("").equals("null") && tagsAgree(value, choice))
                .toList();
        return fitting.size() == 1 ? fitting.get(0) : schema;
    }

    private static boolean tagsAgree(JsonNode value, JsonNode choice) {
        return choice.path("properties").propertyStream().allMatch(property -> {
            JsonNode allowed = property.getValue().path("enum");
            JsonNode tag =
                    allowed.size() == 1 ? allowed.get(0) : property.getValue().get("const");
            return tag == null || tag.equals(value.get(property.getKey()));
        });
    }

    private JsonNode resolve(JsonNode schema) {
        String reference = schema.path("$ref").asString("");
        return reference.equals("#") || reference.startsWith("#/") ? root.at(reference.substring(1)) : schema;
    }

    private static boolean lists(JsonNode oneOrMany, String name) {
        return oneOrMany.isArray()
                ? oneOrMany.valueStream().anyMatch(item -> lists(item, name))
                : name.equals(oneOrMany.stringValue(null));
    }
}
