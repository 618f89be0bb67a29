package dev.agentharness.testkit.eval;

import dev.agentharness.core.error.InvalidValueException;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * One line of a data set.
 *
 * @param fields the whole line, so that a scorer can read fields of your own
 */
public record Case(String id, JsonNode fields) {
    public Case {
        fields = fields.deepCopy();
    }

    @Override
    public JsonNode fields() {
        return fields.deepCopy();
    }

    public JsonNode input() {
        return field("input");
    }

    /** Throws if the line has none, so that a misspelt field is not taken for a wrong answer. */
    public JsonNode expected() {
        return field("expected");
    }

    private JsonNode field(String name) {
        if (!fields.has(name)) {
            throw new InvalidValueException(List.of("case \"" + id + "\" has no \"" + name + "\""));
        }
        return fields.path(name).deepCopy();
    }
}
