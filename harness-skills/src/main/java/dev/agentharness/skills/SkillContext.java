package dev.agentharness.skills;

import dev.agentharness.core.Caller;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.Spend;
import dev.agentharness.core.StepContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a skill knows about one call, and where it says more than its result. A model sees nothing of the caller or the options. */
public final class SkillContext {
    final @Nullable StepContext step;
    private final Caller caller;
    private final Supplier<String> key;

    // Guarded by this.
    private final List<String> warnings = new ArrayList<>(0);
    private final Map<String, String> metadata = new LinkedHashMap<>();
    private @Nullable Double confidence;
    private @Nullable String reasoning;

    private SkillContext(@Nullable StepContext step, Caller caller, Supplier<String> key) {
        this.step = step;
        this.caller = caller;
        this.key = key;
    }

    static SkillContext of(StepContext step) {
        return new SkillContext(step, step.caller(), step::idempotencyKey);
    }

    /** For a call outside any run, as in a unit test. It has a new key. */
    public static SkillContext standalone(Caller caller) {
        String key = UUID.randomUUID().toString().replace("-", "");
        return new SkillContext(null, caller, () -> key);
    }

    /** Hand this to the system that you write to. It is the same for every attempt at this call, also after a crash. */
    public String idempotencyKey() {
        return key.get();
    }

    public Caller caller() {
        return caller;
    }

    /** Empty outside a run. */
    public String runId() {
        return step == null ? "" : step.runId();
    }

    /** A value given through {@link RunOptions#option}. */
    public Optional<String> option(String name) {
        return step == null ? Optional.empty() : step.option(name);
    }

    /** Counts what the skill spent on a model of its own toward the run's cost and bounds. */
    public void report(Spend spend) {
        if (step != null) {
            step.report(spend);
        }
    }

    /** See {@link StepContext#onCancel}. */
    public void onCancel(Runnable action) {
        if (step != null) {
            step.onCancel(action);
        }
    }

    /** How sure the skill is of its result, from 0 to 1. */
    public synchronized void confidence(double value) {
        if (!(value >= 0 && value <= 1)) {
            // Not an exception: after a write, that would make a known outcome unknown.
            warn("The skill gave a confidence of " + value + ", which is not from 0 to 1.");
            return;
        }
        confidence = value;
    }

    public synchronized void reasoning(String text) {
        reasoning = text;
    }

    /** Shown to the model beside the result. */
    public synchronized void warn(String text) {
        warnings.add(text);
    }

    /** Recorded with the result, and not shown to the model. */
    public synchronized void metadata(String name, String value) {
        metadata.put(name, value);
    }

    synchronized <O> SkillResult<O> annotate(SkillResult<O> result, Duration duration) {
        warnings.addAll(result.warnings());
        return new SkillResult<>(
                result.success(),
                result.value(),
                result.errorCode(),
                result.errorMessage(),
                warnings,
                result.skill(),
                result.version(),
                duration,
                confidence,
                reasoning,
                metadata,
                result.cause());
    }
}
