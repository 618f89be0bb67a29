package dev.agentharness.loop;

import dev.agentharness.core.StepContext;

/** Background for a planner, such as past cases or figures. See {@link Planning#withBriefing}. Must be thread-safe. */
@FunctionalInterface
public interface Briefing {
    /** What the planner should know about this goal; empty if nothing. It runs as a read, so it must change nothing. */
    String about(String goal, StepContext step) throws Exception;
}
