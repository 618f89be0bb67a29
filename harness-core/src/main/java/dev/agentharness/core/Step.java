package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.json.JsonType;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

/**
 * Describes a step: the smallest unit that is recorded. Immutable; each method returns a changed copy.
 *
 * @param <T> the result, stored as JSON
 */
public final class Step<T> {
    /** A step's code. */
    @FunctionalInterface
    public interface Body<T> {
        T run(StepContext step) throws Exception;
    }

    /** How the value in a {@link Resolution} becomes the step's result. */
    record Resolved<R, T>(JsonType<R> type, Function<R, T> toResult) {
        T read(JsonNode value) {
            return toResult.apply(type.validate(type.fromTree(value)));
        }
    }

    static final String PLAIN = "step";

    private static final RetryPolicy DEFAULT_RETRY = RetryPolicy.of(3, Duration.ofMillis(100));

    final String name;
    final Effect effect;
    final JsonType<T> type;
    String label = PLAIN;

    @Nullable
    Object arguments;

    RetryPolicy retry = DEFAULT_RETRY;

    @Nullable
    Duration timeout;

    @Nullable
    Body<Resolution> reconciler;

    @Nullable
    Resolved<?, T> resolved;

    boolean turn;

    @Nullable
    Function<T, Optional<RefusedException>> refusal;

    private Step(String name, Effect effect, JsonType<T> type) {
        this.name = name;
        this.effect = requireNonNull(effect, "effect");
        this.type = type;
    }

    public static <T> Step<T> of(String name, Effect effect, Class<T> type) {
        return of(name, effect, JsonType.of(type));
    }

    public static <T> Step<T> of(String name, Effect effect, TypeReference<T> type) {
        return of(name, effect, JsonType.of(type));
    }

    public static <T> Step<T> of(String name, Effect effect, JsonType<T> type) {
        return new Step<>(name, effect, type);
    }

    /** What kind of step this is, shown in events and checked on replay. */
    public Step<T> label(String value) {
        return with(step -> step.label = Names.label(value));
    }

    /** Recorded with the step, and shown to whoever resolves it. If they differ on replay, the run pauses. */
    public Step<T> arguments(Object value) {
        return with(step -> step.arguments = value);
    }

    /** By default three attempts, 100 and 200 ms apart. {@link Effect#AT_MOST_ONCE} steps are never retried. */
    public Step<T> retry(RetryPolicy value) {
        return with(step -> step.retry = value);
    }

    /**
     * Limits each attempt; by default there is no limit. A late read is interrupted. A late write is left to finish,
     * and its result resolves the unknown outcome.
     */
    public Step<T> timeout(Duration value) {
        if (value.isNegative() || value.isZero()) {
            throw new IllegalArgumentException("A timeout must be positive, not " + value);
        }
        return with(step -> step.timeout = value);
    }

    /** Asked whether a write happened when its outcome is unknown. It must only read, and may be asked many times. */
    public Step<T> reconcile(Body<Resolution> value) {
        return with(step -> step.reconciler = value);
    }

    /** For a step that wraps what it did: resolutions give an {@code R}, and {@code toResult} does the wrapping. */
    public <R> Step<T> resolvedFrom(JsonType<R> value, Function<R, T> toResult) {
        return with(step -> step.resolved = new Resolved<>(value, toResult));
    }

    /** For a step that reports a refusal as a value. The value is still returned, and is otherwise treated as if thrown. */
    public Step<T> refusedIf(Function<T, Optional<RefusedException>> value) {
        return with(step -> step.refusal = value);
    }

    /** Counts this step toward {@link Bounds#maxTurns()}. */
    public Step<T> countedAsTurn() {
        return with(step -> step.turn = true);
    }

    Resolved<?, T> resolved() {
        return resolved != null ? resolved : new Resolved<>(type, Function.identity());
    }

    private Step<T> with(Consumer<Step<T>> change) {
        Step<T> copy = new Step<>(name, effect, type);
        copy.label = label;
        copy.arguments = arguments;
        copy.retry = retry;
        copy.timeout = timeout;
        copy.reconciler = reconciler;
        copy.resolved = resolved;
        copy.turn = turn;
        copy.refusal = refusal;

        change.accept(copy);
        return copy;
    }
}
