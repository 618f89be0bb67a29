package dev.agentharness.loop;

import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import dev.agentharness.skills.SkillResult;
import java.util.Objects;
import tools.jackson.databind.JsonNode;

/** A call, and what came of it. {@code arguments} is JSON text as the model or the plan gave it. */
public record Observation(String skill, String arguments, SkillResult<JsonNode> result) {
    /** The result as a model is told it. */
    public String text() {
        JsonNode value = result.value();
        String text = !result.success()
                ? "Error (" + result.errorCode() + "): " + result.errorMessage()
                : value == null ? "Done." : textOf(value);
        return result.warnings().isEmpty()
                ? text
                : text + "\nWarning: " + String.join("\nWarning: ", result.warnings());
    }

    static String textOf(JsonNode value) {
        return value.isString() ? value.stringValue() : value.toString();
    }

    boolean repeats(Observation other) {
        return skill.equals(other.skill)
                && Objects.equals(result.value(), other.result.value())
                && Objects.equals(result.errorMessage(), other.result.errorMessage())
                && (arguments.equals(other.arguments) || sameJson(other.arguments));
    }

    private boolean sameJson(String other) {
        try {
            return Json.parse(arguments).equals(Json.parse(other));
        } catch (InvalidValueException notJson) {
            return false;
        }
    }
}
