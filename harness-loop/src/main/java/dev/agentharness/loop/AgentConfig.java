package dev.agentharness.loop;

import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.skills.SkillRegistry;

/** An agent's settings. {@code template} holds the system prompt and the tools, which are encoded once for all runs. */
record AgentConfig(
        String name,
        ChatModel model,
        ChatRequest template,
        SkillRegistry skills,
        int maxSteps,
        ToolChoice firstToolChoice) {}
