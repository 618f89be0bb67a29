package dev.agentharness.spring;

import dev.agentharness.core.Effect;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.skills.Skill;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.ToolCallbackProvider;
import org.springframework.beans.factory.ListableBeanFactory;

/** The application's Spring AI models, under their bean names, and its tools. */
record SpringAiBeans(ListableBeanFactory beans) implements ForeignBeans {
    @Override
    public Map<String, ChatModel> models() {
        Map<String, ChatModel> models = new LinkedHashMap<>();
        beans.getBeansOfType(org.springframework.ai.chat.model.ChatModel.class)
                .forEach((name, model) -> models.put(name, SpringAi.model(name, model)));
        return models;
    }

    @Override
    public List<Skill<?, ?>> skills(Map<String, Effect> effects) {
        List<ToolCallback> tools = Stream.concat(
                        beans.getBeanProvider(ToolCallback.class).orderedStream(),
                        beans.getBeanProvider(ToolCallbackProvider.class)
                                .orderedStream()
                                .flatMap(provider -> Stream.of(provider.getToolCallbacks())))
                .distinct()
                .toList();
        List<String> names =
                tools.stream().map(tool -> tool.getToolDefinition().name()).toList();
        for (String name : effects.keySet()) {
            if (!names.contains(name)) {
                throw new IllegalArgumentException(
                        "harness.tool-effects names \"" + name + "\", but the tools are " + names + ".");
            }
        }
        return tools.stream()
                .<Skill<?, ?>>map(tool -> SpringAi.skill(
                        tool, effects.getOrDefault(tool.getToolDefinition().name(), Effect.AT_MOST_ONCE)))
                .toList();
    }
}
