package dev.agentharness.loop;

/**
 * How an agent gets from its goal to an answer. It is ordinary flow code over an {@link AgentRun}, so it is durable with
 * no state of its own, and must make the same calls given the same results.
 */
public interface Strategy {
    <O> O run(AgentRun<O> agent) throws Exception;

    /** One model turn with no skills, and more only to repair its answer. */
    static Strategy direct() {
        return new Direct();
    }

    /** The model calls skills, sees their results, and goes round until it answers. */
    static Strategy react() {
        return new ReAct();
    }

    /** The model writes a plan, code checks it and carries it out, and the model answers from the results. */
    static Strategy planExecute(Planning planning) {
        return new PlanExecute(planning, null);
    }

    /** As {@link #planExecute}, and each task's result is checked and acted on. */
    static Strategy pdca(Planning planning, Checking checking) {
        return new PlanExecute(planning, checking);
    }
}
