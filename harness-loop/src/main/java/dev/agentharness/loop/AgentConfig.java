package dev.agentharness.loop;

import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.ToolChoice;

/** An agent's settings. {@code template} holds the system prompt, which is encoded once for all runs. */
record AgentConfig(
        String name,
        ChatModel model,
        ChatRequest template,
        Toolbox toolbox,
        int maxSteps,
        ToolChoice firstToolChoice) {}
