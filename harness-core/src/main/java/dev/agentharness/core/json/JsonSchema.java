package dev.agentharness.core.json;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaException;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.SpecificationVersion;
import com.networknt.schema.path.PathType;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A JSON Schema (draft 2020-12 unless it says otherwise). Immutable. References to other documents are never fetched. */
public final class JsonSchema {
    private final JsonNode tree;
    private final Lazy<Schema> validator;

    private JsonSchema(JsonNode tree) {
        this.tree = tree;
        this.validator = new Lazy<>(() -> compile(tree));
    }

    public static JsonSchema of(JsonNode schema) {
        if (!schema.isObject()) {
            throw new IllegalArgumentException("A JSON Schema must be an object, not " + schema.getNodeType());
        }
        return new JsonSchema(schema.deepCopy());
    }

    public static JsonSchema parse(String schema) {
        return of(Json.parse(schema));
    }

    /** A copy of the schema. */
    public ObjectNode tree() {
        return (ObjectNode) tree.deepCopy();
    }

    /** The schema of an object that has these properties and no others. */
    public static JsonSchema objectOf(Map<String, JsonSchema> properties, Collection<String> required) {
        ObjectNode outer = Json.object().put("type", "object");
        ObjectNode members = outer.putObject("properties");
        properties.forEach((name, schema) -> {
            ObjectNode inner = schema.tree();
            // Definitions move to the new root, under names that cannot clash.
            for (JsonNode referrer : inner.findParents("$ref")) {
                String target = referrer.path("$ref").asString("");
                if (target.startsWith("#")) {
                    ((ObjectNode) referrer)
                            .put(
                                    "$ref",
                                    target.startsWith("#/$defs/")
                                            ? target.replace("#/$defs/", "#/$defs/" + name + "_")
                                            : "#/properties/" + name + target.substring(1));
                }
            }
            inner.path("$defs")
                    .forEachEntry((definition, value) ->
                            outer.withObjectProperty("$defs").set(name + "_" + definition, value));
            members.set(name, inner.without("$defs"));
        });
        required.forEach(outer.put("additionalProperties", false).putArray("required")::add);
        return new JsonSchema(outer);
    }

    /**
     * Checks a value. If it fails as it is, harmless slips are mended first: "3" or 3.0 for 3, "true" for true, and
     * null for a property that may be left out.
     *
     * @return the value, mended if need be
     * @throws InvalidValueException naming every wrong field
     */
    public JsonNode conform(JsonNode value) {
        JsonNode mended = new Coercions(tree).apply(value);
        List<String> problems = problems(mended);
        if (problems.isEmpty()) {
            return mended;
        }
        if (!mended.equals(value) && problems(value).isEmpty()) {
            return value;
        }
        throw new InvalidValueException(problems);
    }

    /** What is wrong with the schema itself. */
    public List<String> mistakes() {
        List<String> mistakes = new JsonSchema(
                        Json.object().put("$ref", "https://json-schema.org/draft/2020-12/schema"))
                .problems(tree);
        return !mistakes.isEmpty()
                ? mistakes
                : tree.findValuesAsString("$ref").stream()
                        .filter(target -> !target.startsWith("#") && !target.isEmpty())
                        .map(target -> "$ref " + target + " is in another document")
                        .toList();
    }

    private List<String> problems(JsonNode value) {
        try {
            return validator.get().validate(value).stream()
                    .map(error -> {
                        String at = error.getInstanceLocation().toString().replaceFirst("^\\$\\.?", "");
                        String property = error.getProperty();
                        String path = property == null ? at : at.isEmpty() ? property : at + "." + property;
                        return (path.isEmpty() ? "" : path + ": ") + error.getMessage();
                    })
                    .distinct()
                    .toList();
        } catch (SchemaException e) {
            throw new HarnessException("INVALID_SCHEMA", "The JSON Schema cannot be used: " + e.getMessage(), e);
        }
    }

    private static Schema compile(JsonNode tree) {
        var config = SchemaRegistryConfig.builder()
                .pathType(PathType.JSON_PATH)
                .locale(Locale.ENGLISH)
                .build();
        return SchemaRegistry.withDefaultDialect(
                        SpecificationVersion.DRAFT_2020_12,
                        registry -> registry.schemaRegistryConfig(config)
                                .schemaLoader(loader -> loader.fetchRemoteResources(false)))
                .getSchema(tree);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JsonSchema that && tree.equals(that.tree);
    }

    @Override
    public int hashCode() {
        return tree.hashCode();
    }

    /** The schema as JSON text. */
    @Override
    public String toString() {
        // The tree's own method would first build a mapper of its own.
        return Json.mapper().writeValueAsString(tree);
    }
}
