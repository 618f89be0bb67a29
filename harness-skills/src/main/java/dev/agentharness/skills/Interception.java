package dev.agentharness.skills;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.Effect;
import dev.agentharness.core.StepContext;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.stats.Mark;
import dev.agentharness.core.telemetry.Activity;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One attempt through a skill's interceptors. It keeps what they report about a write true to what the write did. */
final class Interception<I, O> {
    private final Skill<I, O> skill;
    private final I input;
    private final StepContext step;
    private volatile @Nullable SkillResult<JsonNode> own;
    private volatile boolean started;

    Interception(Skill<I, O> skill, I input, StepContext step) {
        this.skill = skill;
        this.input = input;
        this.step = step;
    }

    /** An unexpected exception is thrown, so that the step retries or doubts before anything becomes a result. */
    SkillResult<JsonNode> run() throws Exception {
        Activity activity = Activity.current();
        activity.content(Activity.Content.ARGUMENTS, () -> skill.masked(input).toString());
        SkillResult<JsonNode> told = from(0);
        SkillResult<JsonNode> result = skill.flow().isPresent()
                ? admission(told)
                : step.effect() == Effect.READ_ONLY ? told : truthAboutWrite(told);
        activity.content(
                Activity.Content.RESULT,
                () -> String.valueOf(result.success() ? result.value() : result.errorMessage()));
        if (result.cause() != null) {
            throw result.cause();
        }
        return result;
    }

    /** For a flow, a success with no value lets it run, and one with a value is an interceptor's answer in its place. */
    private SkillResult<JsonNode> admission(SkillResult<JsonNode> told) {
        if (told.success() && started) {
            step.mark(Mark.of(Mark.SEQUEL, GuardedCall.FLOW, false));
            return told.withValue(null);
        }
        return admits(told)
                ? SkillResult.failure(
                        skill.spec(), StepFailedException.NOT_DONE, "An interceptor did not let the call in.")
                : told;
    }

    static boolean admits(SkillResult<JsonNode> result) {
        JsonNode value = result.value();
        return result.success() && (value == null || value.isNull());
    }

    private SkillResult<JsonNode> truthAboutWrite(SkillResult<JsonNode> told) {
        SkillResult<JsonNode> actual = own;

        if (actual == null) {
            return started
                    ? SkillResult.unexpected(
                            skill.spec(), new IOException("An interceptor did not wait for the skill."))
                    : withoutCause(told);
        }
        if (actual.cause() != null) {
            return actual;
        }
        return actual.success() && !told.success()
                ? SkillResult.badOutput(skill.spec(), "Its result was withheld: " + told.errorMessage())
                : withoutCause(told);
    }

    private SkillResult<JsonNode> withoutCause(SkillResult<JsonNode> result) {
        return result.cause() == null
                ? result
                : SkillResult.failure(
                        skill.spec(), requireNonNull(result.errorCode()), requireNonNull(result.errorMessage()));
    }

    private SkillResult<JsonNode> from(int position) {
        List<SkillInterceptor> interceptors = skill.interceptors();
        try {
            return position == interceptors.size()
                    ? execute()
                    : requireNonNull(
                            interceptors
                                    .get(position)
                                    .around(
                                            new SkillCall(skill.spec(), () -> skill.masked(input), step),
                                            () -> from(position + 1)),
                            "An interceptor returned null.");
        } catch (RefusedException refusal) {
            return SkillResult.failure(skill.spec(), refusal.code(), refusal.getMessage());
        } catch (Exception e) {
            return SkillResult.unexpected(skill.spec(), e);
        } catch (Error e) {
            // As a result, so that the guards further out give their permits back.
            return SkillResult.unexpected(
                    skill.spec(), new HarnessException(e.getClass().getSimpleName(), e.toString(), e));
        }
    }

    private SkillResult<JsonNode> execute() {
        SkillResult<JsonNode> earlier = own;
        if (earlier != null && step.effect() != Effect.READ_ONLY) {
            // Retrying a write is for its step to decide.
            return earlier;
        }
        if (step.isCancelled() && !skill.interceptors().isEmpty()) {
            // It may have waited in a guard for long.
            return SkillResult.failure(
                    skill.spec(),
                    StepFailedException.NOT_DONE,
                    "The call was cancelled, or its time was up, before it began.");
        }
        started = true;
        SkillResult<JsonNode> result = skill.flow().isPresent()
                ? SkillResult.success(skill.spec(), null)
                : asJson(skill, skill.execute(input, SkillContext.of(step)));
        own = result;
        return result;
    }

    static <O> SkillResult<JsonNode> asJson(Skill<?, O> skill, SkillResult<O> result) {
        try {
            return result.withValue(
                    result.value() == null ? null : skill.outputType().masked().toTree(result.value()));
        } catch (HarnessException e) {
            return SkillResult.badOutput(skill.spec(), e.getMessage());
        }
    }
}
