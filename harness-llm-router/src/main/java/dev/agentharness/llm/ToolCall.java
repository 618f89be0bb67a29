package dev.agentharness.llm;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.agentharness.core.json.Json;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * A model's request to call a tool.
 *
 * @param id unique in its conversation
 * @param arguments as the model wrote them, which may not be valid JSON
 * @param cutOff whether the output cap ended the call before its arguments were whole; never run such a call
 */
public record ToolCall(
        String id,
        String name,
        String arguments,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean cutOff) {
    public static ToolCall of(String id, String name, String arguments) {
        return new ToolCall(id, name, arguments, false);
    }

    /** Whether the arguments are one whole JSON object. */
    boolean isWellFormed() {
        return isObject(arguments);
    }

    /** Servers refuse a history that holds broken JSON, and the call's result already says what was wrong. */
    String replayableArguments() {
        return isWellFormed() ? arguments : "{}";
    }

    static boolean isObject(String json) {
        try (JsonParser parser = Json.mapper().createParser(json)) {
            return parser.nextToken() == JsonToken.START_OBJECT
                    && parser.skipChildren().nextToken() == null;
        } catch (JacksonException e) {
            return false;
        }
    }
}
