package dev.agentharness.loop;

import dev.agentharness.llm.Message;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.skills.Skill;
import java.util.List;

/** An agent's settings. {@code system} holds its system prompt, which is encoded once for all runs. */
record AgentConfig(
        String name,
        ModelCalls models,
        List<Message> system,
        Toolbox toolbox,
        Strategy strategy,
        int maxSteps,
        ToolChoice firstToolChoice,
        ContextPolicy context,
        Care care,
        List<Guard> inputGuards,
        List<Guard> outputGuards) {
    AgentConfig with(Skill<?, ?> more) {
        return new AgentConfig(
                name,
                models,
                system,
                toolbox.with(more),
                strategy,
                maxSteps,
                firstToolChoice,
                context,
                care,
                inputGuards,
                outputGuards);
    }

    /** What to do about calls that get nowhere. */
    record Care(boolean stallDetection, int withdrawAfter, double minConfidence, Agent.LowConfidence lowConfidence) {}
}
