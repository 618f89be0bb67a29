package dev.agentharness.examples.helpdesk;

import dev.agentharness.llm.AnthropicModel;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.EndpointBuilder;
import dev.agentharness.llm.OpenAiChatModel;
import dev.agentharness.llm.OpenAiResponsesModel;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/** Chooses the demo's model from the environment. */
public final class DemoModel {
    private DemoModel() {}

    public static ChatModel from(Map<String, String> environment) {
        Function<String, String> setting =
                name -> environment.getOrDefault(name, "").strip();
        Predicate<String> isSet =
                vendor -> !(setting.apply(vendor + "_API_KEY") + setting.apply(vendor + "_BASE_URL")).isEmpty();
        if (isSet.test("OPENAI")) {
            // OpenAI's own reasoning models take tools through Responses alone; other servers mostly have Chat alone.
            return setting.apply("OPENAI_BASE_URL").isEmpty()
                    ? configure(OpenAiResponsesModel.builder(), "OPENAI", setting)
                            .build()
                    : configure(OpenAiChatModel.builder(), "OPENAI", setting).build();
        }
        return isSet.test("ANTHROPIC")
                ? configure(AnthropicModel.builder(), "ANTHROPIC", setting).build()
                : new StandInModel();
    }

    private static <B extends EndpointBuilder<B>> B configure(
            B builder, String vendor, Function<String, String> setting) {
        String model = setting.apply(vendor + "_MODEL");
        if (model.isEmpty()) {
            throw new IllegalArgumentException("Set " + vendor + "_MODEL to the name of the model to use.");
        }
        String url = setting.apply(vendor + "_BASE_URL");
        return (url.isEmpty() ? builder : builder.baseUrl(url))
                .apiKey(setting.apply(vendor + "_API_KEY"))
                .model(model);
    }
}
