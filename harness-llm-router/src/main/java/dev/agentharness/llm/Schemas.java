package dev.agentharness.llm;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Rewrites schemas into the subsets that providers can enforce. The caller still validates against the original. */
final class Schemas {
    private static final Set<String> STRUCTURAL = Set.of(
            "type",
            "description",
            "title",
            "enum",
            "const",
            "$ref",
            "required",
            "additionalProperties",
            "properties",
            "items",
            "anyOf",
            "$defs",
            "definitions");
    private static final Set<String> NEVER = Set.of(
            "allOf",
            "not",
            "if",
            "then",
            "else",
            "dependentRequired",
            "dependentSchemas",
            "patternProperties",
            "prefixItems");
    private static final Set<String> OPENAI_KEEPS = Set.of(
            "pattern",
            "minimum",
            "maximum",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "multipleOf",
            "minItems",
            "maxItems");
    private static final Set<String> FORMATS =
            Set.of("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid");
    private static final int OPENAI_DEPTH = 10;
    private static final int ANTHROPIC_OPTIONALS = 24;
    private static final int ANTHROPIC_UNIONS = 16;

    private final boolean openAi;
    private boolean possible = true;
    private int optionals;
    private int unions;

    private Schemas(boolean openAi) {
        this.openAi = openAi;
    }

    /** Makes every property required and the optional ones nullable. A schema that cannot be said that way is sent unenforced. */
    static void putOpenAiFormat(ObjectNode format, JsonSchema schema) {
        Optional<ObjectNode> strict = new Schemas(true).convert(schema.tree());
        format.put("name", "answer").put("strict", strict.isPresent()).set("schema", strict.orElseGet(schema::tree));
    }

    /** Bounds moved into descriptions; empty if the schema is recursive or too complex. */
    static Optional<ObjectNode> strictForAnthropic(JsonSchema schema) {
        return isRecursive(schema.tree(), schema.tree(), new HashSet<>())
                ? Optional.empty()
                : new Schemas(false).convert(schema.tree());
    }

    /** What both of those providers can enforce, for a model whose provider is not known. */
    static Optional<ObjectNode> strictForAny(JsonSchema schema) {
        return strictForAnthropic(schema).flatMap(new Schemas(true)::convert);
    }

    /** A tool's parameters, with what some servers insist on even when there are none. */
    static ObjectNode parameters(ToolSpec tool) {
        ObjectNode schema = tool.parameters().tree();
        schema.putIfAbsent("type", JsonNodeFactory.instance.stringNode("object"));
        schema.withObjectProperty("properties");
        return schema;
    }

    /** The fallback where a schema cannot be enforced. */
    static String instruction(JsonSchema schema) {
        return "Give your final answer as one JSON object, with nothing around it, that fits this JSON Schema:\n"
                + schema;
    }

    private Optional<ObjectNode> convert(ObjectNode root) {
        rewrite(root, 1);
        boolean simple = openAi || (optionals <= ANTHROPIC_OPTIONALS && unions <= ANTHROPIC_UNIONS);
        return possible && simple && root.path("type").asString("").equals("object")
                ? Optional.of(root)
                : Optional.empty();
    }

    private void rewrite(JsonNode node, int depth) {
        if (!(node instanceof ObjectNode schema)
                || Stream.of("type", "$ref", "anyOf", "oneOf", "enum").noneMatch(schema::has)
                || NEVER.stream().anyMatch(schema::has)) {
            possible = false;
            return;
        }
        if (schema.has("oneOf")) {
            schema.set("anyOf", schema.remove("oneOf"));
        }
        unions += schema.has("anyOf") || schema.path("type").isArray() ? 1 : 0;
        describeTheRest(schema);
        Stream.of("anyOf", "$defs", "definitions")
                .forEach(name -> schema.path(name).forEach(child -> rewrite(child, depth)));
        if (hasType(schema, "array")) {
            rewrite(schema.path("items"), depth);
        }
        if (hasType(schema, "object")) {
            rewriteObject(schema, depth);
        }
    }

    private void rewriteObject(ObjectNode schema, int depth) {
        JsonNode others = schema.path("additionalProperties");
        boolean freeKeys =
                others.isMissingNode() ? !schema.has("properties") : !others.isBoolean() || others.booleanValue();
        possible &= !freeKeys && (!openAi || depth <= OPENAI_DEPTH);
        Set<String> required = schema.path("required")
                .valueStream()
                .map(name -> name.asString(""))
                .collect(Collectors.toSet());
        ObjectNode properties = schema.withObjectProperty("properties");
        for (String name : List.copyOf(properties.propertyNames())) {
            JsonNode property = properties.get(name);
            rewrite(property, depth + 1);
            optionals += required.contains(name) ? 0 : 1;
            if (openAi && !required.contains(name) && !hasType(property, "null")) {
                properties
                        .putObject(name)
                        .putArray("anyOf")
                        .add(property)
                        .addObject()
                        .put("type", "null");
            }
        }
        if (openAi) {
            properties.propertyNames().forEach(schema.putArray("required")::add);
        }
        schema.put("additionalProperties", false);
    }

    /** What the provider cannot enforce, the model can still read. */
    private void describeTheRest(ObjectNode schema) {
        schema.remove(List.of("$schema", "$id"));
        ObjectNode moved = Json.object();
        for (String keyword : List.copyOf(schema.propertyNames())) {
            JsonNode value = schema.get(keyword);
            boolean kept = STRUCTURAL.contains(keyword)
                    || (keyword.equals("format") && FORMATS.contains(value.asString("")))
                    || (openAi ? OPENAI_KEEPS.contains(keyword) : keyword.equals("minItems") && value.asInt(0) <= 1);
            if (!kept) {
                moved.set(keyword, schema.remove(keyword));
            }
        }
        if (schema.has("$ref")) {
            schema.retain("$ref");
        } else if (!moved.isEmpty()) {
            schema.put("description", (schema.path("description").asString("") + " " + moved).strip());
        }
    }

    private static boolean hasType(JsonNode schema, String type) {
        JsonNode declared = schema.path("type");
        return (declared.isArray() ? declared.valueStream() : Stream.of(declared))
                .anyMatch(name -> type.equals(name.stringValue(null)));
    }

    private static boolean isRecursive(JsonNode root, JsonNode schema, Set<String> open) {
        for (String reference : schema.findValuesAsString("$ref")) {
            if (!reference.startsWith("#/")
                    || !open.add(reference)
                    || isRecursive(root, root.at(reference.substring(1)), open)) {
                return true;
            }
            open.remove(reference);
        }
        return false;
    }
}
