package dev.agentharness.spring;

import dev.agentharness.core.Effect;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.skills.Skill;
import java.util.List;
import java.util.Map;

/** Another library's beans in our terms. It keeps that library's types out of classes that load without it. */
interface ForeignBeans {
    Map<String, ChatModel> models();

    List<Skill<?, ?>> skills(Map<String, Effect> effects);
}
