package dev.agentharness.skills;

import dev.agentharness.core.Resolution;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

/**
 * Something that a model, a graph or plain code can call. Extend {@link BaseSkill}, or use a factory here. One instance
 * serves every run, so it must be thread-safe.
 *
 * @param <I> the arguments
 * @param <O> the result
 */
public interface Skill<I, O> {
    SkillSpec spec();

    JsonType<I> inputType();

    JsonType<O> outputType();

    default JsonSchema inputSchema() {
        return inputType().schema();
    }

    default JsonSchema outputSchema() {
        return outputType().schema();
    }

    /**
     * Reads a model's arguments.
     *
     * @throws InvalidValueException naming every wrong field
     */
    default I parse(String arguments) {
        return inputType().parse(arguments);
    }

    /** Makes one attempt, with no journal, retry or guard. A failure is a result, not an exception. */
    SkillResult<O> execute(I input, SkillContext context);

    /** Finds out whether a write whose outcome is unknown happened. It must only read, and may be asked many times. */
    default Resolution reconcile(I input, SkillContext context) throws Exception {
        return Resolution.unknown();
    }

    /** A skill's code. */
    @FunctionalInterface
    interface Handler<I, O> {
        O handle(I input, SkillContext context) throws Exception;
    }

    static <I, O> Skill<I, O> of(SkillSpec spec, Class<I> input, Class<O> output, Handler<I, O> handler) {
        return new HandlerSkill<>(spec, JsonType.of(input), JsonType.of(output), handler);
    }

    static <I, O> Skill<I, O> of(
            SkillSpec spec, TypeReference<I> input, TypeReference<O> output, Handler<I, O> handler) {
        return new HandlerSkill<>(spec, JsonType.of(input), JsonType.of(output), handler);
    }

    /** A skill whose arguments are described by a JSON Schema instead of a type. */
    static <O> Skill<JsonNode, O> of(SkillSpec spec, JsonSchema input, Class<O> output, Handler<JsonNode, O> handler) {
        return new SchemaSkill<>(spec, input, JsonType.of(output), handler);
    }

    static <O> Skill<JsonNode, O> of(
            SkillSpec spec, JsonSchema input, TypeReference<O> output, Handler<JsonNode, O> handler) {
        return new SchemaSkill<>(spec, input, JsonType.of(output), handler);
    }
}
