package dev.agentharness.llm;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A model behind the Chat Completions protocol: OpenAI's, or any of the servers that copy it. For OpenAI's own reasoning
 * models prefer {@link OpenAiResponsesModel}, since they refuse tools together with reasoning here.
 */
public final class OpenAiChatModel extends HttpChatModel {
    private static final Map<String, String> CONVENTIONAL_NAMES =
            Map.of("azure", "azure.ai.openai", "gemini", "gcp.gemini", "mistral", "mistral_ai");

    private final ChatEncoder encoder;
    private final String provider;

    private OpenAiChatModel(Builder settings, Provider provider) {
        super(
                settings,
                new Endpoint(settings, provider.baseUrl(), "/chat/completions", provider.keyHeader(), Map.of()),
                Abilities.ALL
                        .withImages(!provider.has(Provider.Quirk.NO_IMAGES))
                        .withPdfs(!provider.has(Provider.Quirk.NO_PDFS)));
        this.provider = CONVENTIONAL_NAMES.getOrDefault(provider.name(), provider.name());
        this.encoder = new ChatEncoder(endpoint, provider, streaming);
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public String provider() {
        return provider;
    }

    @Override
    byte[] encode(ChatRequest request, ModelSettings settings) {
        return encoder.encode(request, settings);
    }

    @Override
    ReplyParser parser(ReplyDraft draft) {
        return new ChatParser(draft);
    }

    /** A model's id is required, and a key or a base URL. */
    public static final class Builder extends HttpChatModel.Builder<Builder> {
        private @Nullable Provider provider;

        private Builder() {}

        /** The server's quirks and usual address. By default they follow from the base URL's host. */
        public Builder provider(Provider value) {
            provider = value;
            return this;
        }

        public OpenAiChatModel build() {
            return new OpenAiChatModel(this, provider != null ? provider : Provider.at(baseUrl));
        }
    }
}
