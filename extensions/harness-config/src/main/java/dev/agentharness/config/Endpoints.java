package dev.agentharness.config;

import dev.agentharness.llm.Abilities;
import dev.agentharness.llm.AnthropicModel;
import dev.agentharness.llm.EndpointLimits;
import dev.agentharness.llm.HttpChatModel;
import dev.agentharness.llm.ModelSettings;
import dev.agentharness.llm.OpenAiChatModel;
import dev.agentharness.llm.OpenAiResponsesModel;
import dev.agentharness.llm.Price;
import dev.agentharness.llm.Provider;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;

/** Builds one entry of {@code models}. */
final class Endpoints {
    private static final List<Provider> PROVIDERS = List.of(
            Provider.OPENAI,
            Provider.AZURE,
            Provider.DEEPSEEK,
            Provider.QWEN,
            Provider.GEMINI,
            Provider.GROQ,
            Provider.MISTRAL,
            Provider.OPENROUTER,
            Provider.OLLAMA,
            Provider.VLLM,
            Provider.LLAMA_CPP,
            Provider.GENERIC);

    private Endpoints() {}

    /** {@code concealed} maps the values that came from the environment to what is shown instead. */
    static HttpChatModel build(Element model, Map<String, String> concealed) {
        try {
            return switch (model.get("protocol").text()) {
                case "anthropic" -> anthropic(model, configure(AnthropicModel.builder(), model, concealed));
                case "openai-responses" ->
                    configure(OpenAiResponsesModel.builder(), model, concealed).build();
                default -> chat(model, configure(OpenAiChatModel.builder(), model, concealed));
            };
        } catch (IllegalArgumentException e) {
            // A builder may quote a part of a value, which no masking of whole values would catch.
            String problem = String.valueOf(e.getMessage());
            throw model.mistake((concealed.isEmpty()
                            ? problem
                            : problem.replaceAll(
                                    "(?s), but is \".*",
                                    Matcher.quoteReplacement(". Check " + String.join(", ", concealed.values()))))
                    .replaceAll("Call (\\w+)\\(\\.\\.\\.\\)( on the builder)?", "Set $1")
                    .replace("(...)", ""));
        }
    }

    static ModelSettings settings(Element settings) {
        return new ModelSettings(
                settings.find("temperature").map(Element::number).orElse(null),
                settings.find("topP").map(Element::number).orElse(null),
                settings.find("maxOutputTokens").map(Element::integer).orElse(null),
                settings.find("reasoningEffort").map(Element::text).orElse(null),
                settings.find("parallelToolCalls").map(Element::flag).orElse(null),
                settings.get("stop").children().stream().map(Element::text).toList());
    }

    static Price price(Element price) {
        BigDecimal input = price.get("input").decimal();
        return new Price(
                input,
                price.get("output").decimal(),
                price.find("cacheRead").map(Element::decimal).orElse(input),
                price.find("cacheWrite").map(Element::decimal).orElse(input));
    }

    static EndpointLimits limits(Element limits) {
        ToIntFunction<String> limit =
                key -> limits.find(key).map(Element::integer).orElse(0);
        return EndpointLimits.perMinute(limit.applyAsInt("requestsPerMinute"), limit.applyAsInt("tokensPerMinute"))
                .withConcurrentCalls(limit.applyAsInt("concurrentCalls"));
    }

    private static HttpChatModel chat(Element model, OpenAiChatModel.Builder builder) {
        PROVIDERS.stream()
                .filter(provider -> provider.name().equals(model.get("provider").text()))
                .forEach(builder::provider);
        return builder.build();
    }

    private static HttpChatModel anthropic(Element model, AnthropicModel.Builder builder) {
        model.find("promptCaching").map(Element::flag).ifPresent(builder::promptCaching);
        if (model.get("adaptiveThinking").flag()) {
            model.refuse("cannot stand beside \"adaptiveThinking\"", "thinkingBudget");
            builder.adaptiveThinking();
        }
        model.find("thinkingBudget").map(Element::integer).ifPresent(builder::thinkingBudget);
        return builder.build();
    }

    private static <B extends HttpChatModel.Builder<B>> B configure(
            B builder, Element model, Map<String, String> concealed) {
        if (!(builder instanceof OpenAiChatModel.Builder)) {
            model.refuse("is for the protocol openai-chat", "provider");
        }
        if (!(builder instanceof AnthropicModel.Builder)) {
            model.refuse("is for the protocol anthropic", "promptCaching", "adaptiveThinking", "thinkingBudget");
        }
        builder.name(model.key())
                .model(model.get("model").text())
                .apiKey(model.get("apiKey").text())
                .settings(settings(model.get("settings")));
        concealed.forEach(builder::conceal);
        model.find("baseUrl").map(Element::text).ifPresent(builder::baseUrl);
        model.find("proxy").map(Element::text).filter(url -> !url.isEmpty()).ifPresent(builder::proxy);
        model.find("streaming").map(Element::flag).ifPresent(builder::streaming);
        model.get("headers").children().forEach(header -> builder.header(header.key(), header.text()));
        model.get("extraBody").children().forEach(field -> builder.extraBody(field.key(), field.value()));
        model.find("connectTimeout").map(Element::duration).ifPresent(builder::connectTimeout);
        model.find("firstByteTimeout").map(Element::duration).ifPresent(builder::firstByteTimeout);
        model.find("idleTimeout").map(Element::duration).ifPresent(builder::idleTimeout);
        model.find("totalTimeout").map(Element::duration).ifPresent(builder::totalTimeout);
        model.find("abilities").map(Endpoints::abilities).ifPresent(builder::abilities);
        return builder;
    }

    private static Abilities abilities(Element abilities) {
        Predicate<String> able = key -> abilities.find(key).map(Element::flag).orElse(true);
        return new Abilities(
                able.test("tools"),
                able.test("images"),
                able.test("pdfs"),
                abilities
                        .find("contextWindow")
                        .map(window -> (long) window.integer())
                        .orElse(Long.MAX_VALUE));
    }
}
