package dev.agentharness.skills;

import dev.agentharness.core.Flow;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.json.Sensitive;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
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
     * Checks arguments, and returns those to use.
     *
     * @throws InvalidValueException naming every wrong field
     */
    default I validate(@Nullable I input) {
        if (input == null) {
            throw new InvalidValueException(List.of("arguments are required, not null"));
        }
        return inputType().validate(input);
    }

    /** Valid arguments as others may see them, without what is {@link Sensitive}. */
    default JsonNode masked(I input) {
        return inputType().masked().toTree(input);
    }

    /** The names of its {@link Sensitive} arguments, for masking what a model wrote, which need not be valid. */
    default Set<String> sensitiveNames() {
        return inputType().sensitiveNames();
    }

    /** Makes one attempt, with no journal, retry or guard. A failure is a result, not an exception. */
    SkillResult<O> execute(I input, SkillContext context);

    /** Finds out whether a write whose outcome is unknown happened. It must only read, and may be asked many times. */
    default Resolution reconcile(I input, SkillContext context) throws Exception {
        return Resolution.unknown();
    }

    /** Whether a person must approve this call first. Override it for a rule on the arguments. */
    default boolean needsApproval(I input) {
        return spec().alwaysNeedsApproval();
    }

    /** What wraps each attempt in a run, outermost first. */
    default List<SkillInterceptor> interceptors() {
        return List.of();
    }

    /** Called with the same input after a failure that did nothing. */
    default Optional<Skill<I, O>> fallback() {
        return Optional.empty();
    }

    /** Present if this skill is a flow, which then runs in place of {@link #execute}. */
    default Optional<Flow<I, O>> flow() {
        return Optional.empty();
    }

    /** This skill inside more interceptors, such as {@link Guards}. The first is the outermost. */
    default Skill<I, O> with(SkillInterceptor... outer) {
        return AdaptedSkill.of(this).intercepted(List.of(outer));
    }

    /** This skill with approval also for the calls that match. */
    default Skill<I, O> withApproval(Predicate<I> rule) {
        return AdaptedSkill.of(this).approvedIf(rule);
    }

    default Skill<I, O> withFallback(Skill<I, O> other) {
        return AdaptedSkill.of(this).fallingBackTo(other);
    }

    /** This skill with other settings, such as roles for one that was discovered. */
    default Skill<I, O> withSpec(UnaryOperator<SkillSpec> change) {
        return AdaptedSkill.of(this).described(change.apply(spec()));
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
        return new SchemaSkill<>(spec, input, JsonType.of(output), null, handler);
    }

    static <O> Skill<JsonNode, O> of(
            SkillSpec spec, JsonSchema input, TypeReference<O> output, Handler<JsonNode, O> handler) {
        return new SchemaSkill<>(spec, input, JsonType.of(output), null, handler);
    }

    /** A skill whose result is described by a JSON Schema too, and checked against it. */
    static Skill<JsonNode, JsonNode> of(
            SkillSpec spec, JsonSchema input, JsonSchema output, Handler<JsonNode, JsonNode> handler) {
        return new SchemaSkill<>(spec, input, JsonType.of(JsonNode.class), output, handler);
    }

    /**
     * A flow as a skill. It resumes through its own steps, which have their own effects, retries and timeouts; the spec's
     * effect says whether calls may run side by side. Interceptors let a call in, and do not see its result.
     */
    static <I, O> Skill<I, O> of(SkillSpec spec, Flow<I, O> flow) {
        return new FlowSkill<>(spec, flow);
    }

    /** A skill for each {@link SkillMethod} of an object, in order of name. */
    static List<Skill<?, ?>> ofMethods(Object target) {
        return MethodSkill.allOf(target);
    }
}
