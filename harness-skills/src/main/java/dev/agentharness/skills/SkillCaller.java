package dev.agentharness.skills;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.Step;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.util.stream.Collectors;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

/** Calls skills as steps of a run, so that each call is recorded and handled as its effect says. */
public final class SkillCaller {
    private static final JsonType<SkillResult<JsonNode>> RESULT = JsonType.of(new TypeReference<>() {});

    private SkillCaller() {}

    /** Calls a skill from a graph node or from plain code. */
    public static <I, O> SkillResult<O> call(RunContext run, String name, Skill<I, O> skill, I input) {
        SkillResult<JsonNode> result =
                call(run, step(name, skill.spec().name(), skill.spec().effect(), input), skill, input);
        return result.withValue(
                result.value() == null ? null : skill.outputType().fromTree(result.value()));
    }

    /** Makes a call that a model asked for. An unknown skill and wrong arguments are results, for the model to read. */
    public static SkillResult<JsonNode> call(
            RunContext run, String name, SkillRegistry registry, String skillName, String arguments) {
        Skill<?, ?> skill = registry.find(skillName).orElse(null);
        if (skill == null) {
            String known =
                    registry.skills().stream().map(each -> each.spec().name()).collect(Collectors.joining(", "));
            return refuse(
                    run,
                    name,
                    arguments,
                    SkillResult.failure(
                            skillName,
                            "",
                            SkillResult.UNKNOWN_SKILL,
                            "There is no skill \"" + skillName + "\". There are: " + known + ".",
                            null));
        }
        return parseAndCall(run, name, skill, arguments);
    }

    private static <I> SkillResult<JsonNode> parseAndCall(
            RunContext run, String name, Skill<I, ?> skill, String arguments) {
        I input;
        try {
            input = skill.parse(arguments);
        } catch (InvalidValueException e) {
            return refuse(run, name, arguments, SkillResult.invalidArguments(skill.spec(), e));
        }
        return call(run, step(name, skill.spec().name(), skill.spec().effect(), recorded(arguments)), skill, input);
    }

    /** Recorded like any call, so that a replay gives the model the same answer whatever the code says by then. */
    private static SkillResult<JsonNode> refuse(
            RunContext run, String name, String arguments, SkillResult<JsonNode> refusal) {
        return run.step(step(name, refusal.skill(), Effect.READ_ONLY, recorded(arguments)), step -> refusal);
    }

    private static Object recorded(String arguments) {
        try {
            return Json.parse(arguments);
        } catch (InvalidValueException notJson) {
            return arguments;
        }
    }

    private static Step<SkillResult<JsonNode>> step(String name, String skill, Effect effect, Object arguments) {
        return Step.of(name, effect, RESULT).label("skill:" + skill).arguments(arguments);
    }

    private static <I, O> SkillResult<JsonNode> call(
            RunContext run, Step<SkillResult<JsonNode>> step, Skill<I, O> skill, I input) {
        SkillSpec spec = skill.spec();
        try {
            return run.step(
                    step.retry(spec.retry())
                            .reconcile(context -> skill.reconcile(input, SkillContext.of(context)))
                            .resolvedFrom(skill.outputType(), value -> asJson(skill, SkillResult.success(spec, value))),
                    context -> {
                        SkillResult<O> result = skill.execute(input, SkillContext.of(context));
                        if (result.cause() != null) {
                            throw result.cause();
                        }
                        return asJson(skill, result);
                    });
        } catch (StepFailedException e) {
            return e.code().equals(StepFailedException.RESULT_NOT_STORED)
                    ? SkillResult.badOutput(spec, e.detail())
                    : SkillResult.failure(spec, e.code(), e.detail());
        }
    }

    private static <O> SkillResult<JsonNode> asJson(Skill<?, O> skill, SkillResult<O> result) {
        try {
            return result.withValue(
                    result.value() == null ? null : skill.outputType().toTree(result.value()));
        } catch (HarnessException e) {
            return SkillResult.badOutput(skill.spec(), e.getMessage());
        }
    }
}
