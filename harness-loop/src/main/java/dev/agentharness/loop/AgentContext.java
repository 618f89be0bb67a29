package dev.agentharness.loop;

import dev.agentharness.core.Bounds;
import dev.agentharness.core.Spend;
import dev.agentharness.llm.Message;
import java.util.List;
import java.util.Optional;

/**
 * Where an agent's run stands.
 *
 * @param turnsLeft under the agent's {@code maxSteps}
 * @param spend what the whole run has used of its {@code bounds}; it is not the same on replay, so show it, do not branch on it
 */
public record AgentContext(
        Message goal, Optional<Plan> plan, List<Observation> observations, int turnsLeft, Spend spend, Bounds bounds) {}
