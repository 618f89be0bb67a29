package dev.agentharness.config;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** What a JSON Schema says of a value's fields: enough to notice a misspelt one, and to fill in a missing one. */
record Shape(JsonNode document, JsonNode schema) {
    static final Shape ANY = new Shape(Json.object(), Json.object());

    static Shape of(JsonSchema schema) {
        JsonNode tree = schema.tree();
        return new Shape(tree, tree).at(tree);
    }

    Shape field(String name) {
        return at(schema.path("properties").path(name));
    }

    Shape item() {
        return at(schema.path("items"));
    }

    Collection<String> fields() {
        return schema.path("properties").propertyNames();
    }

    List<String> required() {
        return schema.path("required").valueStream().map(JsonNode::asString).toList();
    }

    /** Whether {@link #fields()} are all that the value is meant to have. */
    boolean isClosed() {
        return schema.has("properties")
                && !schema.path("additionalProperties").isObject()
                && !schema.path("additionalProperties").asBoolean(false)
                && Stream.of("allOf", "anyOf", "oneOf", "patternProperties").noneMatch(schema::has);
    }

    boolean is(String type) {
        JsonNode declared = schema.path("type");
        return (declared.isArray() ? declared.valueStream() : Stream.of(declared))
                .anyMatch(each -> each.asString("").equals(type));
    }

    boolean cannotBe(String type) {
        return schema.has("type") && !is(type);
    }

    /** What a missing value reads as: its default, an empty collection, or null. */
    JsonNode whenMissing() {
        if (schema.has("default")) {
            return schema.get("default");
        }
        if (is("array")) {
            return JsonNodeFactory.instance.arrayNode();
        }
        return is("object") && !schema.has("properties") ? Json.object() : JsonNodeFactory.instance.nullNode();
    }

    private Shape at(JsonNode part) {
        String reference = part.path("$ref").asString("");
        if (!reference.equals("#") && !reference.startsWith("#/")) {
            return new Shape(document, part);
        }
        // What stands beside a reference, such as a default, counts too.
        ObjectNode both = Json.object();
        document.at(reference.substring(1)).forEachEntry(both::set);
        part.forEachEntry(both::set);
        return new Shape(document, both);
    }
}
