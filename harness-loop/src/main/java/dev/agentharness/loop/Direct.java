package dev.agentharness.loop;

/** See {@link Strategy#direct()}. */
final class Direct implements Strategy {
    @Override
    public <O> O run(AgentRun<O> agent) {
        return agent.answer();
    }
}
