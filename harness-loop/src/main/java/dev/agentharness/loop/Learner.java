package dev.agentharness.loop;

import java.util.List;
import tools.jackson.databind.JsonNode;

/** Is given what passed its check. See {@link Checking#withLearner}. Must be thread-safe. */
@FunctionalInterface
public interface Learner {
    /** A task and its output. */
    record Passed(Plan.Task task, JsonNode output) {}

    /**
     * Called once the agent has its answer, if any task passed. This is flow code, which runs again on a resume: ask a
     * model through {@link AgentRun#consult}, and write in steps of {@link AgentRun#run()}.
     */
    void learn(List<Passed> passed, AgentRun<?> agent);
}
