package dev.agentharness.config;

import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Checks a JSON Schema in a file. The standard lets a misspelt keyword pass, and the rule that was meant is then lost. */
final class Schemas {
    private static final List<String> WITH_SCHEMAS = words(
            "items prefixItems contains additionalProperties propertyNames unevaluatedItems unevaluatedProperties allOf anyOf oneOf not if then else contentSchema");
    private static final List<String> WITH_NAMED_SCHEMAS =
            words("properties patternProperties dependentSchemas $defs definitions");
    private static final List<String> WITH_VALUES = words("""
            type enum const required dependentRequired default title description examples format pattern minimum maximum
            exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems uniqueItems minContains
            maxContains minProperties maxProperties deprecated readOnly writeOnly contentEncoding contentMediaType
            $schema $id $ref $anchor $dynamicRef $dynamicAnchor $vocabulary $comment""");
    private static final List<String> KEYWORDS = Stream.of(WITH_VALUES, WITH_NAMED_SCHEMAS, WITH_SCHEMAS)
            .flatMap(List::stream)
            .toList();

    private Schemas() {}

    static JsonSchema checked(Element written) {
        JsonSchema schema = JsonSchema.of(written.value());
        List<String> faults = schema.mistakes();
        if (!faults.isEmpty()) {
            throw written.mistake("not a valid JSON Schema: " + String.join("; ", faults));
        }
        Mistakes mistakes = new Mistakes();
        check(written, written.value(), mistakes);
        mistakes.throwIfAny();
        return schema;
    }

    private static void check(Element schema, JsonNode document, Mistakes mistakes) {
        for (Element keyword : schema.children()) {
            mistakes.attempt(() -> checkKeyword(keyword, schema.value(), document));
            if (WITH_SCHEMAS.contains(keyword.key()) && keyword.value().isObject()) {
                check(keyword, document, mistakes);
            } else if (WITH_SCHEMAS.contains(keyword.key()) || WITH_NAMED_SCHEMAS.contains(keyword.key())) {
                keyword.children().forEach(inner -> check(inner, document, mistakes));
            }
        }
    }

    private static void checkKeyword(Element keyword, JsonNode schema, JsonNode document) {
        if (keyword.key().startsWith("x-")) {
            return;
        }
        switch (keyword.keyAmong("keyword", KEYWORDS)) {
            case "pattern" -> keyword.building(() -> Pattern.compile(keyword.text()));
            case "$ref" -> {
                if (keyword.text().startsWith("#/")
                        && document.at(keyword.text().substring(1)).isMissingNode()) {
                    throw keyword.mistake("this schema has nothing at " + keyword.text());
                }
            }
            case "default" -> {
                if (schema.has("type") && !keyword.value().isNull() && !isOfType(keyword.value(), schema.get("type"))) {
                    throw keyword.mistake("must be of the type " + schema.get("type"));
                }
            }
            default -> {}
        }
    }

    /** As it stands, since expressions read a default unmended. */
    private static boolean isOfType(JsonNode value, JsonNode type) {
        try {
            return JsonSchema.of(Json.object().set("type", type)).conform(value).equals(value);
        } catch (InvalidValueException e) {
            return false;
        }
    }

    private static List<String> words(String text) {
        return List.of(text.split("\\s+", -1));
    }
}
