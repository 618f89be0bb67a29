package dev.agentharness.skills;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.Step;
import dev.agentharness.core.StepContext;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * One call on its way through the pipeline. A refusal is recorded under the call's own name, so that a replay gives the
 * same answer whatever the rules are by then.
 *
 * @param recorded the arguments as the journal has them
 * @param reader gives the valid input, or throws {@link InvalidValueException}
 */
record GuardedCall<I, O>(RunContext run, String name, Skill<I, O> skill, Object recorded, Supplier<I> reader) {
    private static final JsonType<SkillResult<JsonNode>> RESULT = JsonType.of(new TypeReference<>() {});

    /** These say that the call must not be made, rather than that this skill could not make it. */
    private static final Set<String> NO_FALLBACK =
            Set.of(SkillResult.FORBIDDEN, SkillResult.INVALID_ARGUMENTS, SkillResult.NOT_APPROVED);

    static <I, O> GuardedCall<I, O> withInput(RunContext run, String name, Skill<I, O> skill, I input) {
        // The input itself, where it has no secret, since then a field added to its type strands no run.
        JsonNode masked = skill.inputType().masked().toTree(requireNonNull(input, "input"));
        return new GuardedCall<>(
                run,
                name,
                skill,
                masked.equals(skill.inputType().toTree(input)) ? input : masked,
                () -> skill.validate(input));
    }

    static <I, O> GuardedCall<I, O> withText(RunContext run, String name, Skill<I, O> skill, String arguments) {
        return new GuardedCall<>(run, name, skill, recorded(arguments), () -> parse(skill, arguments));
    }

    private static <I> I parse(Skill<I, ?> skill, String arguments) {
        return skill.validate(skill.inputType().parse(arguments));
    }

    static Object recorded(String arguments) {
        try {
            return Json.parse(arguments);
        } catch (InvalidValueException notJson) {
            return arguments;
        }
    }

    static Step<SkillResult<JsonNode>> step(String name, String skill, Effect effect, Object arguments) {
        return Step.of(name, effect, RESULT)
                .label("skill:" + skill)
                .arguments(arguments)
                .refusedIf(result -> result.success()
                        ? Optional.empty()
                        : Optional.of(new RefusedException(
                                requireNonNull(result.errorCode()), requireNonNull(result.errorMessage()))));
    }

    static SkillResult<JsonNode> forbidden(SkillSpec spec) {
        return SkillResult.failure(
                spec, SkillResult.FORBIDDEN, "The caller has none of the roles that \"" + spec.name() + "\" needs.");
    }

    static void tellRefused(
            Skill<?, ?> skill, Supplier<JsonNode> arguments, StepContext step, SkillResult<JsonNode> refusal) {
        skill.interceptors()
                .forEach(interceptor -> interceptor.refused(new SkillCall(skill.spec(), arguments, step), refusal));
    }

    SkillResult<JsonNode> make() {
        if (!skill.spec().allows(run.caller())) {
            return refuse(null, forbidden(skill.spec()));
        }
        I input;
        try {
            input = reader.get();
        } catch (InvalidValueException e) {
            return refuse(null, SkillResult.invalidArguments(skill.spec(), e));
        }
        // Whether to ask was decided when the call was first reached, and the rule may have changed since.
        boolean ask = run.isRecorded(approvalName(1)) || (skill.needsApproval(input) && !run.isRecorded(name));
        return ask ? askAndMake(input) : make(input, recorded);
    }

    private SkillResult<JsonNode> askAndMake(I input) {
        String problem = "";
        for (int round = 1; ; round++) {
            Approval approval;
            try {
                approval = run.ask(
                        approvalName(round),
                        new Approval.Request(
                                skill.spec().name(), JsonType.undeclared().toTree(recorded), problem),
                        Approval.class,
                        skill.spec().approvalExpiry());
            } catch (StepFailedException expired) {
                return notApproved(input, "Nobody approved the call in time.");
            }
            if (approval.decision() == Approval.Decision.APPROVE) {
                return make(input, recorded);
            }
            if (approval.decision() == Approval.Decision.REJECT) {
                return notApproved(input, "A person rejected the call. " + requireNonNullElse(approval.reason(), ""));
            }
            I edited;
            try {
                edited = parse(skill, String.valueOf(approval.arguments()));
            } catch (InvalidValueException e) {
                problem = "The edited arguments are invalid: " + e.getMessage();
                continue;
            }
            JsonNode shown = skill.masked(edited);
            return make(edited, shown).withWarning("A person changed the arguments to " + shown);
        }
    }

    private String approvalName(int round) {
        return name + ".approval" + (round == 1 ? "" : "-" + round);
    }

    private SkillResult<JsonNode> notApproved(I input, String message) {
        return refuse(input, SkillResult.failure(skill.spec(), SkillResult.NOT_APPROVED, message.strip()));
    }

    private SkillResult<JsonNode> refuse(@Nullable I input, SkillResult<JsonNode> refusal) {
        return record(step(name, skill.spec().name(), Effect.READ_ONLY, recorded), step -> {
            tellRefused(
                    skill,
                    () -> input == null ? JsonNodeFactory.instance.missingNode() : skill.masked(input),
                    step,
                    refusal);
            return refusal;
        });
    }

    private SkillResult<JsonNode> make(I input, Object arguments) {
        SkillSpec spec = skill.spec();
        Step<SkillResult<JsonNode>> step =
                step(name, spec.name(), spec.effect(), arguments).retry(spec.retry());
        if (spec.effect() != Effect.READ_ONLY) {
            step = step.reconcile(context -> skill.reconcile(input, SkillContext.of(context)))
                    .resolvedFrom(
                            skill.outputType(), value -> Interception.asJson(skill, SkillResult.success(spec, value)));
        }
        SkillResult<JsonNode> result = record(
                spec.timeout() == null ? step : step.timeout(spec.timeout()),
                context -> new Interception<>(skill, input, context).run());
        Skill<I, O> fallback = result.success() || NO_FALLBACK.contains(result.errorCode())
                ? null
                : skill.fallback().orElse(null);
        if (fallback == null
                || (run.isReplaying()
                        && !run.isRecorded(name + ".fallback")
                        && !run.isRecorded(name + ".fallback.approval"))) {
            return result;
        }
        return withInput(run, name + ".fallback", fallback, input)
                .make()
                .withWarning("\"" + spec.name() + "\" failed, so \""
                        + fallback.spec().name() + "\" was called instead: " + result.errorMessage());
    }

    private SkillResult<JsonNode> record(Step<SkillResult<JsonNode>> step, Step.Body<SkillResult<JsonNode>> body) {
        SkillResult<JsonNode> result;
        try {
            result = run.step(step, body);
        } catch (StepFailedException e) {
            result = e.code().equals(StepFailedException.RESULT_NOT_STORED)
                    ? SkillResult.badOutput(skill.spec(), e.detail())
                    : SkillResult.failure(skill.spec(), e.code(), e.detail());
        }
        return result.success() ? result : result.failedAt(run.pathOf(name));
    }
}
