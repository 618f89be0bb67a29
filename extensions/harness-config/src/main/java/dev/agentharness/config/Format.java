package dev.agentharness.config;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Checks a file against the published schema, which is thus the one list of keys, with lines and nearest names. */
final class Format {
    private static final JsonNode SCHEMA = read();
    private static final Pattern INTEGER = Pattern.compile("-?\\d{1,9}(\\.0{1,9})?");
    private static final Pattern NUMBER = Pattern.compile("-?\\d{0,30}\\.?\\d{1,30}([eE][-+]?\\d{1,2})?");

    private Format() {}

    static JsonSchema schema() {
        return JsonSchema.of(SCHEMA);
    }

    static void check(Element root) {
        Mistakes mistakes = new Mistakes();
        mistakes.attempt(() -> check(root, SCHEMA, mistakes));
        mistakes.throwIfAny();
    }

    private static void check(Element element, JsonNode declared, Mistakes mistakes) {
        JsonNode rule =
                declared.has("$ref") ? SCHEMA.at(declared.get("$ref").asString().substring(1)) : declared;
        List<String> types = texts(rule.path("type"));
        if (types.isEmpty()) {
            return;
        }
        if (types.stream().noneMatch(type -> fits(element, type))) {
            throw element.mistake(
                    "must be " + types.stream().map(Format::inWords).collect(Collectors.joining(" or ")) + ", not "
                            + shown(element));
        }
        if (element.value().isObject()) {
            checkObject(element, rule, mistakes);
        } else if (element.value().isArray()) {
            if (element.value().size() < rule.path("minItems").asInt(0)) {
                throw element.mistake("must not be empty");
            }
            element.children().forEach(item -> mistakes.attempt(() -> check(item, rule.path("items"), mistakes)));
        } else {
            checkScalar(element, rule);
        }
    }

    private static void checkObject(Element element, JsonNode rule, Mistakes mistakes) {
        JsonNode known = rule.path("properties");
        for (Element child : element.children()) {
            mistakes.attempt(() -> check(
                    child,
                    known.isObject()
                            ? known.path(child.keyAmong("key", known.propertyNames()))
                            : rule.path("additionalProperties"),
                    mistakes));
        }
        // A misspelt key is one mistake, not also a missing one.
        if (known.propertyNames().containsAll(element.keys())) {
            texts(rule.path("required")).forEach(key -> mistakes.attempt(() -> element.required(key)));
        }
    }

    private static void checkScalar(Element element, JsonNode rule) {
        if (element.value().isNumber()
                && element.text().contains("E")
                && texts(rule.path("type")).contains("string")) {
            throw element.mistake("reads as a number, whose spelling would change; put quotes round it");
        }
        if (rule.has("enum")) {
            element.among("value", texts(rule.get("enum")));
        }
        if (rule.has("pattern") && !element.text().matches(rule.get("pattern").asString())) {
            throw element.mistake("must be " + rule.get("description").asString() + ", not " + shown(element));
        }
        if (rule.has("minimum") && element.number() < rule.get("minimum").asDouble()) {
            throw element.mistake("must be at least " + rule.get("minimum"));
        }
        if (rule.has("maximum") && element.number() > rule.get("maximum").asDouble()) {
            throw element.mistake("must be at most " + rule.get("maximum"));
        }
    }

    /** Scalars go by their spelling, because the environment and property files give nothing but text. */
    private static boolean fits(Element element, String type) {
        return switch (type) {
            case "object" -> element.value().isObject();
            case "array" -> element.value().isArray();
            case "boolean" -> element.text().matches("(?i)true|false");
            case "integer" -> INTEGER.matcher(element.text()).matches();
            case "number" -> NUMBER.matcher(element.text()).matches();
            default -> element.value().isValueNode() && !element.value().isNull();
        };
    }

    private static String inWords(String type) {
        return switch (type) {
            case "object" -> "keys and values";
            case "array" -> "a list";
            case "boolean" -> "true or false";
            case "integer" -> "a whole number of up to nine digits";
            case "number" -> "a number";
            default -> "text";
        };
    }

    private static String shown(Element element) {
        JsonNode value = element.value();
        if (value.isContainer()) {
            return inWords(value.isArray() ? "array" : "object");
        }
        // Longer text may be a key in the wrong place.
        return value.isNull()
                ? "empty"
                : element.written().length() > 16 ? "this text" : "\"" + element.written() + "\"";
    }

    private static List<String> texts(JsonNode oneOrMany) {
        return oneOrMany.isString()
                ? List.of(oneOrMany.asString())
                : oneOrMany.valueStream().map(JsonNode::asString).toList();
    }

    private static JsonNode read() {
        try (InputStream in = requireNonNull(Format.class.getResourceAsStream("definitions.schema.json"))) {
            return Json.mapper().readTree(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
