package dev.agentharness.skills;

import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A skill whose arguments, and perhaps result, are checked against a JSON Schema. */
final class SchemaSkill<O> extends HandlerSkill<JsonNode, O> {
    private final JsonSchema input;
    private final @Nullable JsonSchema output;

    SchemaSkill(
            SkillSpec spec,
            JsonSchema input,
            JsonType<O> outputType,
            @Nullable JsonSchema output,
            Handler<JsonNode, O> handler) {
        super(spec, JsonType.of(JsonNode.class), outputType, handler);
        this.input = input;
        this.output = output;
    }

    @Override
    public JsonSchema inputSchema() {
        return input;
    }

    @Override
    public JsonSchema outputSchema() {
        return output == null ? super.outputSchema() : output;
    }

    @Override
    public JsonNode validate(@Nullable JsonNode arguments) {
        return input.conform(super.validate(arguments));
    }

    @Override
    O validateOutput(O value) {
        return output == null
                ? super.validateOutput(value)
                : outputType().fromTree(output.conform(outputType().toTree(value)));
    }
}
