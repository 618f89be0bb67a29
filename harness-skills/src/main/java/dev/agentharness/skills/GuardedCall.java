package dev.agentharness.skills;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.Step;
import dev.agentharness.core.StepContext;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.json.Sensitive;
import java.util.List;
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
 * @param source the arguments as they were given
 */
record GuardedCall<I, O>(RunContext run, String name, Skill<I, O> skill, Object recorded, Source<I> source) {
    /** Each gives the input or throws: the first as today's rules demand, the second for a call that is past them. */
    private record Source<I>(Supplier<I> checked, Supplier<I> unchecked) {}

    static final String FLOW = ".flow";

    private static final JsonType<SkillResult<JsonNode>> RESULT = JsonType.of(
                    new TypeReference<SkillResult<JsonNode>>() {})
            .exactIf(result -> result.success()
                    && result.cause() == null
                    && result.value() != null
                    && result.value().isString());

    /** These say that the call must not be made, rather than that this skill could not make it. */
    private static final Set<String> NO_FALLBACK = Set.of(
            SkillResult.UNKNOWN_SKILL, SkillResult.FORBIDDEN, SkillResult.INVALID_ARGUMENTS, SkillResult.NOT_APPROVED);

    static <I, O> GuardedCall<I, O> withInput(RunContext run, String name, Skill<I, O> skill, I input) {
        JsonNode plain = skill.inputType().toTree(requireNonNull(input, "input"));
        JsonNode masked;
        try {
            masked = skill.masked(input);
        } catch (HarnessException invalid) {
            masked = Json.tree(Sensitive.MASK);
        }
        // The input itself, where it has no secret, since then a field added to its type strands no run.
        return new GuardedCall<>(
                run,
                name,
                skill,
                masked.equals(plain) ? input : masked,
                new Source<>(() -> check(skill, input, plain.toString()), () -> input));
    }

    static <I, O> GuardedCall<I, O> withText(RunContext run, String name, Skill<I, O> skill, String arguments) {
        return new GuardedCall<>(run, name, skill, recorded(arguments), textSource(skill, arguments));
    }

    private static <I> Source<I> textSource(Skill<I, ?> skill, String arguments) {
        return new Source<>(
                () -> check(skill, skill.inputType().parse(arguments), arguments),
                () -> skill.inputType().decode(arguments.getBytes(UTF_8)));
    }

    private static <I> I check(Skill<I, ?> skill, I input, String json) {
        if (skill.spec().effect() != Effect.READ_ONLY && json.contains('"' + Sensitive.MASK + '"')) {
            throw new InvalidValueException(
                    List.of(Sensitive.MASK + " stands for a hidden value, and cannot be written in its place"));
        }
        return skill.validate(input);
    }

    /** What a call that has begun was given may not pass any more, such as a date that was then in the future. */
    private static <I> I read(Source<I> source, boolean begun) {
        try {
            return source.checked().get();
        } catch (InvalidValueException invalid) {
            if (!begun) {
                throw invalid;
            }
            try {
                return Optional.ofNullable(source.unchecked().get()).orElseThrow(() -> invalid);
            } catch (HarnessException unreadable) {
                throw invalid;
            }
        }
    }

    static boolean hasBegun(RunContext run, String name) {
        return run.isRecorded(name) || run.isRecorded(name + ".approval");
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
        // What is wrong with an argument may quote it, and it may be a secret.
        SkillResult<JsonNode> told = SkillResult.INVALID_ARGUMENTS.equals(refusal.errorCode())
                ? SkillResult.failure(skill.spec(), SkillResult.INVALID_ARGUMENTS, "The arguments were invalid.")
                : refusal;
        skill.interceptors()
                .forEach(interceptor -> interceptor.refused(new SkillCall(skill.spec(), arguments, step), told));
    }

    SkillResult<JsonNode> make() {
        boolean begun = hasBegun(run, name);
        if (!begun && !skill.spec().allows(run.caller())) {
            return refuse(null, forbidden(skill.spec()));
        }
        I input;
        try {
            input = read(source, begun);
        } catch (InvalidValueException e) {
            return refuse(null, SkillResult.invalidArguments(skill.spec(), e));
        }
        // Whether to ask was decided when the call was first reached, and the rule may have changed since.
        boolean ask = run.isRecorded(approvalName(1)) || (!begun && skill.needsApproval(input));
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
                edited = read(
                        textSource(skill, String.valueOf(approval.arguments())),
                        run.isRecorded(name) && !run.isRecorded(approvalName(round + 1)));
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
        Flow<I, O> flow = skill.flow().orElse(null);
        // For a flow, this step only lets the call in.
        Effect effect = flow == null ? spec.effect() : Effect.READ_ONLY;
        Step<SkillResult<JsonNode>> step =
                step(name, spec.name(), effect, arguments).retry(spec.retry());
        if (effect != Effect.READ_ONLY) {
            step = step.reconcile(context -> skill.reconcile(input, SkillContext.of(context)))
                    .resolvedFrom(
                            skill.outputType(), value -> Interception.asJson(skill, SkillResult.success(spec, value)));
        }
        SkillResult<JsonNode> result = record(
                spec.timeout() == null ? step : step.timeout(spec.timeout()),
                context -> spec.allows(context.caller())
                        ? new Interception<>(skill, input, context).run()
                        : forbidden(spec));
        if (flow != null && Interception.admits(result)) {
            result = FlowSkill.run(run, name + FLOW, skill, flow, input);
        }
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
