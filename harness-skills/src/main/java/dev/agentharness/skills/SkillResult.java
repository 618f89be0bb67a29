package dev.agentharness.skills;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.agentharness.core.Effect;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.error.StepFailedException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a call ended, whoever made it.
 *
 * @param cause never stored. From one attempt, its unexpected exception, if any. From a run, where a failure means that
 *     nothing was done, the failed step: keep it as the cause of what you throw, and a resume calls the skill again.
 * @param <O> the value
 */
public record SkillResult<O>(
        boolean success,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable O value,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String errorCode,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String errorMessage,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> warnings,
        String skill,
        String version,
        Duration duration,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double confidence,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String reasoning,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> metadata,
        @JsonIgnore @Nullable Exception cause) {

    public static final String INVALID_ARGUMENTS = "INVALID_ARGUMENTS";
    public static final String INVALID_OUTPUT = "INVALID_OUTPUT";
    public static final String UNKNOWN_SKILL = "UNKNOWN_SKILL";
    public static final String FORBIDDEN = "FORBIDDEN";
    public static final String NOT_APPROVED = "NOT_APPROVED";
    public static final String RATE_LIMITED = "RATE_LIMITED";
    public static final String BUSY = "BUSY";
    public static final String CIRCUIT_OPEN = "CIRCUIT_OPEN";

    public SkillResult {
        warnings = List.copyOf(requireNonNullElse(warnings, List.of()));
        metadata = Map.copyOf(requireNonNullElse(metadata, Map.of()));
    }

    public static <O> SkillResult<O> success(SkillSpec spec, @Nullable O value) {
        return new SkillResult<>(
                true,
                value,
                null,
                null,
                List.of(),
                spec.name(),
                spec.version(),
                Duration.ZERO,
                null,
                null,
                Map.of(),
                null);
    }

    /** A call that did nothing. */
    public static <O> SkillResult<O> failure(SkillSpec spec, String code, String message) {
        return failure(spec.name(), spec.version(), code, message, null);
    }

    static <O> SkillResult<O> failure(
            String skill, String version, String code, String message, @Nullable Exception cause) {
        return new SkillResult<>(
                false, null, code, message, List.of(), skill, version, Duration.ZERO, null, null, Map.of(), cause);
    }

    static <O> SkillResult<O> invalidArguments(SkillSpec spec, InvalidValueException e) {
        return failure(spec, INVALID_ARGUMENTS, "Invalid arguments: " + e.getMessage());
    }

    static <O> SkillResult<O> unexpected(SkillSpec spec, Exception e) {
        String code =
                e instanceof HarnessException ours ? ours.code() : e.getClass().getSimpleName();
        return failure(spec.name(), spec.version(), code, requireNonNullElse(e.getMessage(), code), e);
    }

    /** A write has been done by the time its result turns out bad, and calling it a failure would invite a second one. */
    static <O> SkillResult<O> badOutput(SkillSpec spec, String problem) {
        return spec.effect() == Effect.READ_ONLY
                ? failure(spec, INVALID_OUTPUT, problem)
                : SkillResult.<O>success(spec, null)
                        .withWarning("The call was carried out; do not repeat it. " + problem);
    }

    /**
     * The value of a successful call.
     *
     * @throws HarnessException with the error's code and message otherwise
     */
    @SuppressWarnings("NullAway") // A skill may return null.
    public O orThrow() {
        if (!success) {
            throw new HarnessException(
                    requireNonNull(errorCode), "Skill \"" + skill + "\" failed: " + errorMessage, cause);
        }
        return value;
    }

    public <T> SkillResult<T> withValue(@Nullable T other) {
        return new SkillResult<>(
                success,
                other,
                errorCode,
                errorMessage,
                warnings,
                skill,
                version,
                duration,
                confidence,
                reasoning,
                metadata,
                cause);
    }

    /** So that a flow that fails over this result tells a resume which step to run again. */
    SkillResult<O> failedAt(String path) {
        Exception step = new StepFailedException(
                requireNonNull(errorCode), requireNonNull(errorMessage), path, path, false, null);
        return new SkillResult<>(
                success,
                value,
                errorCode,
                errorMessage,
                warnings,
                skill,
                version,
                duration,
                confidence,
                reasoning,
                metadata,
                step);
    }

    SkillResult<O> namedAs(SkillSpec spec) {
        return new SkillResult<>(
                success,
                value,
                errorCode,
                errorMessage,
                warnings,
                spec.name(),
                spec.version(),
                duration,
                confidence,
                reasoning,
                metadata,
                cause);
    }

    public SkillResult<O> withWarning(String warning) {
        List<String> more = Stream.concat(warnings.stream(), Stream.of(warning)).toList();
        return new SkillResult<>(
                success,
                value,
                errorCode,
                errorMessage,
                more,
                skill,
                version,
                duration,
                confidence,
                reasoning,
                metadata,
                cause);
    }
}
