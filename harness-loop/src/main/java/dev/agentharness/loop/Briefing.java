package dev.agentharness.loop;

import dev.agentharness.core.StepContext;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Background for a planner, such as past cases or figures. See {@link Planning#withBriefing}. Must be thread-safe. */
@FunctionalInterface
public interface Briefing {
    /** What the planner should know about this goal; empty if nothing. It runs as a read, so it must change nothing. */
    String about(String goal, StepContext step) throws Exception;

    /** How these skills have fared in the caller's tenant over the last {@code period}, as far as the caller may use them. */
    static Briefing figures(Duration period, Collection<? extends Skill<?, ?>> skills) {
        List<SkillSpec> specs = skills.stream().map(Skill::spec).toList();
        return (goal, step) -> step.figures(period).skills().stream()
                .filter(figure -> specs.stream()
                        .anyMatch(spec -> spec.name().equals(figure.name()) && spec.allows(step.caller())))
                .map(figure -> figure.name() + ": " + figure.failures() + " of " + figure.count()
                        + " recent calls failed; " + figure.meanLatency().toMillis() + " ms on average")
                .collect(Collectors.joining("\n"));
    }
}
