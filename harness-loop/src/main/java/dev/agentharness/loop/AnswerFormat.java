package dev.agentharness.loop;

import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** How an answer's type is put to a model, and how the model's text becomes that type. */
final class AnswerFormat<O> {
    private static final String WRAPPER = "value";
    private static final Pattern FENCED = Pattern.compile("```(?:json)?\\s*(.*)```", Pattern.DOTALL);

    private final JsonType<O> type;
    private final @Nullable JsonSchema schema;

    /** Providers take an object at the root and nothing else, so a list or an enum travels inside one. */
    private final boolean wrapped;

    AnswerFormat(JsonType<O> type) {
        this.type = type;
        boolean text = type.javaType().hasRawClass(String.class);
        this.wrapped = !text && !type.schema().tree().path("type").asString("").equals("object");
        this.schema = text
                ? null
                : wrapped ? JsonSchema.objectOf(Map.of(WRAPPER, type.schema()), List.of(WRAPPER)) : type.schema();
    }

    private AnswerFormat(JsonType<O> type, JsonSchema schema) {
        this.type = type;
        this.schema = schema;
        this.wrapped = false;
    }

    /** For an object that has a schema and no type. */
    static AnswerFormat<JsonNode> of(JsonSchema schema) {
        return new AnswerFormat<>(JsonType.of(JsonNode.class), schema);
    }

    JsonType<O> type() {
        return type;
    }

    @Nullable
    JsonSchema schema() {
        return schema;
    }

    /** Throws {@link InvalidValueException} with what to tell the model. */
    O parse(String text) {
        if (schema == null) {
            return type.fromTree(JsonNodeFactory.instance.stringNode(text));
        }
        String json = bare(text);
        if (wrapped || type.javaType().hasRawClass(JsonNode.class)) {
            JsonNode conformed = schema.conform(Json.parse(json));
            return type.parse((wrapped ? conformed.path(WRAPPER) : conformed).toString());
        }
        return type.parse(json);
    }

    /** Without the reasoning and the code fence that models add when no server holds them to the schema. */
    private static String bare(String text) {
        int thought = text.stripLeading().startsWith("<think>") ? text.indexOf("</think>") : -1;
        String answer = (thought < 0 ? text : text.substring(thought + "</think>".length())).strip();
        Matcher fenced = FENCED.matcher(answer);
        return fenced.matches() ? fenced.group(1) : answer;
    }
}
