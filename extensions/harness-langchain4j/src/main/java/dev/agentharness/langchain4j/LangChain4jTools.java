package dev.agentharness.langchain4j;

import dev.agentharness.core.Effect;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillContext;
import dev.agentharness.skills.SkillSpec;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolMemoryId;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.exception.ToolArgumentsException;
import dev.langchain4j.exception.ToolExecutionException;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolService;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The {@code @Tool} methods of an object as skills. A tool does not say what it changes, so each is
 * {@link Effect#AT_MOST_ONCE} until told otherwise. Immutable; each setting returns a changed copy.
 */
public final class LangChain4jTools {
    /** The key of the call's {@link SkillContext} in a tool's {@code InvocationParameters}. */
    public static final String CONTEXT = "skillContext";

    private final Class<?> type;
    private final Map<String, AiServiceTool> tools;
    private final Map<String, Effect> effects;
    private final @Nullable Function<SkillContext, Object> memoryId;

    private LangChain4jTools(
            Class<?> type,
            Map<String, AiServiceTool> tools,
            Map<String, Effect> effects,
            @Nullable Function<SkillContext, Object> memoryId) {
        this.type = type;
        this.tools = tools;
        this.effects = effects;
        this.memoryId = memoryId;
    }

    /** Finds the tools as LangChain4j does. */
    public static LangChain4jTools of(Object target) {
        Map<String, AiServiceTool> tools = new TreeMap<>();
        for (AiServiceTool tool : ToolService.findTools(target)) {
            if (tools.put(tool.name(), tool) != null) {
                throw new IllegalArgumentException(
                        target.getClass().getName() + " has two tools named " + tool.name() + ".");
            }
        }
        return new LangChain4jTools(target.getClass(), tools, Map.of(), null);
    }

    /** Declares the effect of the tools with these names. */
    public LangChain4jTools withEffect(Effect effect, String... names) {
        Map<String, Effect> all = new HashMap<>(effects);
        for (String name : names) {
            if (!tools.containsKey(name)) {
                throw new IllegalArgumentException(
                        type.getName() + " has no tool named " + name + ". It has " + tools.keySet() + ".");
            }
            all.put(name, effect);
        }
        return new LangChain4jTools(type, tools, all, memoryId);
    }

    /** Gives the value of {@code @ToolMemoryId} parameters. */
    public LangChain4jTools withMemoryId(Function<SkillContext, Object> value) {
        return new LangChain4jTools(type, tools, effects, value);
    }

    /** A skill for each tool, in order of name. Its result is the text that LangChain4j would show a model. */
    public List<Skill<JsonNode, String>> skills() {
        // Tools often take it for the user, so a guess could act on the wrong account.
        if (memoryId == null && takesMemoryId(type)) {
            throw new IllegalArgumentException(
                    type.getName() + " has a @ToolMemoryId parameter. Give its value through withMemoryId(...).");
        }
        return tools.values().stream().map(this::skill).toList();
    }

    private static boolean takesMemoryId(@Nullable Class<?> type) {
        return type != null
                && (Stream.of(type.getDeclaredMethods())
                                .flatMap(method -> Stream.of(method.getParameters()))
                                .anyMatch(parameter -> parameter.isAnnotationPresent(ToolMemoryId.class))
                        || takesMemoryId(type.getSuperclass())
                        || Stream.of(type.getInterfaces()).anyMatch(LangChain4jTools::takesMemoryId));
    }

    private Skill<JsonNode, String> skill(AiServiceTool tool) {
        JsonNode described = Json.parse(tool.toolSpecification().toJson());
        ObjectNode schema = described.path("parameters") instanceof ObjectNode given ? given : Json.object();
        // LangChain4j would drop a misspelt argument and run the tool without it.
        schema.put("type", "object").put("additionalProperties", false);
        SkillSpec spec = SkillSpec.of(
                tool.name(),
                described.path("description").asString(""),
                effects.getOrDefault(tool.name(), Effect.AT_MOST_ONCE));
        return Skill.of(
                spec, JsonSchema.of(schema), String.class, (arguments, context) -> call(tool, arguments, context));
    }

    private String call(AiServiceTool tool, JsonNode arguments, SkillContext context) throws Exception {
        ToolExecutionRequest request = ToolExecutionRequest.builder()
                .id(context.idempotencyKey())
                .name(tool.name())
                .arguments(arguments.toString())
                .build();
        InvocationContext invocation = InvocationContext.builder()
                .chatMemoryId(memoryId == null ? null : memoryId.apply(context))
                .invocationParameters(InvocationParameters.from(CONTEXT, context))
                .managedParameters(Map.of())
                .timestampNow()
                .build();
        ToolExecutionResult result;
        try {
            result = tool.toolExecutor().executeWithContext(request, invocation);
        } catch (ToolArgumentsException beforeTheMethodRan) {
            throw new RefusedException("The arguments are invalid: " + beforeTheMethodRan.getMessage());
        } catch (ToolExecutionException e) {
            throw e.getCause() instanceof Exception thrown ? thrown : e;
        }
        if (!result.resultContents().stream().allMatch(TextContent.class::isInstance)) {
            context.warn("The tool also returned media, which is left out.");
        }
        return result.resultContents().stream()
                .filter(TextContent.class::isInstance)
                .map(content -> ((TextContent) content).text())
                .collect(Collectors.joining("\n"));
    }
}
