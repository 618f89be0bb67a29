package dev.agentharness.spring;

import dev.agentharness.core.Effect;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillContext;
import dev.agentharness.skills.SkillSpec;
import java.util.Map;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.execution.ToolExecutionException;
import tools.jackson.databind.JsonNode;

/** Spring AI's models and tools as ours. The starter does this for beans. */
public final class SpringAi {
    /** The key under which a tool finds its {@link SkillContext} in its {@code ToolContext}. */
    public static final String SKILL_CONTEXT = "harness.skillContext";

    private SpringAi() {}

    /** A model that streams if the given one can. It is shown the tools, and runs none of them. */
    public static ChatModel model(String name, org.springframework.ai.chat.model.ChatModel model) {
        return new SpringAiModel(name, model);
    }

    /** A skill with the tool's name, description and schema. Its result is the tool's JSON, or else its text. */
    public static Skill<JsonNode, JsonNode> skill(ToolCallback tool, Effect effect) {
        ToolDefinition definition = tool.getToolDefinition();
        return Skill.of(
                SkillSpec.of(definition.name(), definition.description(), effect),
                JsonSchema.parse(definition.inputSchema()),
                JsonNode.class,
                (arguments, context) -> {
                    try {
                        return result(tool.call(arguments.toString(), new ToolContext(Map.of(SKILL_CONTEXT, context))));
                    } catch (ToolExecutionException e) {
                        // The pipeline must see a RefusedException for what it is.
                        throw e.getCause() instanceof Exception cause ? cause : e;
                    }
                });
    }

    private static JsonNode result(String text) {
        try {
            return text.isBlank() ? Json.tree(text) : Json.parse(text);
        } catch (InvalidValueException notJson) {
            return Json.tree(text);
        }
    }
}
