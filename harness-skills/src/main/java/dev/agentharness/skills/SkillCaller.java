package dev.agentharness.skills;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RunContext;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * The one way from a run to a skill: permission, validation and approval, then a recorded step with the skill's
 * interceptors, retries and timeout, and then its fallback if it did nothing.
 */
public final class SkillCaller {
    private SkillCaller() {}

    /** Calls a skill from a graph node or from plain code. */
    public static <I, O> SkillResult<O> call(RunContext run, String name, Skill<I, O> skill, I input) {
        SkillResult<JsonNode> result =
                GuardedCall.withInput(run, name, skill, input).make();
        return result.withValue(
                result.value() == null ? null : skill.outputType().fromTree(result.value()));
    }

    /** Makes a call that a model asked for. An unknown skill and wrong arguments are results, for the model to read. */
    public static SkillResult<JsonNode> call(
            RunContext run, String name, SkillRegistry registry, String skillName, String arguments) {
        Skill<?, ?> skill = registry.find(skillName).orElse(null);
        if (skill != null && (skill.spec().allows(run.caller()) || GuardedCall.hasBegun(run, name))) {
            return GuardedCall.withText(run, name, skill, arguments).make();
        }
        // A skill that the caller may not use looks like one that does not exist.
        String known = registry.visibleTo(run.caller()).stream()
                .map(each -> each.spec().name())
                .collect(Collectors.joining(", "));
        SkillResult<JsonNode> refusal = SkillResult.failure(
                skillName,
                "",
                SkillResult.UNKNOWN_SKILL,
                "There is no skill \"" + skillName + "\". There are: " + known + ".",
                null);
        return run.step(GuardedCall.step(name, skillName, Effect.READ_ONLY, GuardedCall.recorded(arguments)), step -> {
            if (skill != null) {
                GuardedCall.tellRefused(
                        skill, JsonNodeFactory.instance::missingNode, step, GuardedCall.forbidden(skill.spec()));
            }
            return refusal;
        });
    }

    /** Whether the call of this name has written: itself, through its flow, or through a fallback. */
    public static boolean hasWritten(RunContext run, String name) {
        return Stream.iterate(name, step -> step + ".fallback")
                .takeWhile(run::isRecorded)
                .anyMatch(step -> run.hasWritten(step) || run.hasWritten(step + GuardedCall.FLOW));
    }
}
