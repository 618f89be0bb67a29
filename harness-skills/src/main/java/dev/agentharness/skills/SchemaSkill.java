package dev.agentharness.skills;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A skill whose arguments are checked against a JSON Schema. */
final class SchemaSkill<O> extends HandlerSkill<JsonNode, O> {
    private final JsonSchema schema;

    SchemaSkill(SkillSpec spec, JsonSchema schema, JsonType<O> output, Handler<JsonNode, O> handler) {
        super(spec, JsonType.of(JsonNode.class), output, handler);
        this.schema = schema;
    }

    @Override
    public JsonSchema inputSchema() {
        return schema;
    }

    @Override
    public JsonNode parse(String arguments) {
        return schema.conform(Json.parse(arguments));
    }

    @Override
    JsonNode validateInput(@Nullable JsonNode input) {
        return schema.conform(super.validateInput(input));
    }
}
