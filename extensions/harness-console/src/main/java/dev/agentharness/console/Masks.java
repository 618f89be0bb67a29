package dev.agentharness.console;

import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.Sensitive;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Hides {@link Sensitive} fields on reading. The journal has no types, so a field is known by its name, wherever it is. */
record Masks(Set<String> names) {
    /** What was shown masked must not be written back in place of the real value. */
    static JsonNode refuseMasked(JsonNode value) {
        if (value.toString().contains('"' + Sensitive.MASK + '"')) {
            throw Refusal.badRequest(Sensitive.MASK + " stands for a hidden value, and cannot be sent in its place.");
        }
        return value;
    }

    JsonNode apply(JsonNode value) {
        if (names.isEmpty() || !value.isContainer()) {
            return value;
        }
        if (value.isArray()) {
            return JsonNodeFactory.instance
                    .arrayNode()
                    .addAll(value.valueStream().map(this::apply).toList());
        }
        ObjectNode masked = Json.object();
        value.forEachEntry((name, field) -> masked.set(
                name,
                names.contains(name) && !field.isNull()
                        ? Json.tree(Sensitive.MASK)
                        : field.isString() ? inText(field) : apply(field)));
        return masked;
    }

    /** A model's arguments and answers are JSON inside text, which need not be well formed. */
    private JsonNode inText(JsonNode text) {
        if (names.stream().noneMatch(name -> text.stringValue().contains('"' + name + '"'))) {
            return text;
        }
        try {
            return Json.tree(apply(Json.parse(text.stringValue())).toString());
        } catch (InvalidValueException notJson) {
            return Json.tree(Sensitive.MASK);
        }
    }
}
