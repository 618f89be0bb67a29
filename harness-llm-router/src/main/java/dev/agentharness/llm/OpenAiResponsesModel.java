package dev.agentharness.llm;

import java.util.Map;

/** A model behind OpenAI's Responses protocol. It is used without server-side state: nothing is stored at the provider. */
public final class OpenAiResponsesModel extends HttpChatModel {
    private final ResponsesEncoder encoder;

    private OpenAiResponsesModel(Builder settings, Provider provider) {
        super(
                settings,
                new Endpoint(settings, provider.baseUrl(), "/responses", provider.keyHeader(), Map.of()),
                Abilities.ALL);
        this.encoder = new ResponsesEncoder(endpoint, streaming);
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    byte[] encode(ChatRequest request, ModelSettings settings) {
        return encoder.encode(request, settings);
    }

    @Override
    ReplyParser parser(ReplyDraft draft) {
        return new ResponsesParser(draft);
    }

    /** A model's id is required, and a key or a base URL. */
    public static final class Builder extends HttpChatModel.Builder<Builder> {
        private Builder() {}

        public OpenAiResponsesModel build() {
            return new OpenAiResponsesModel(this, Provider.at(baseUrl));
        }
    }

    @Override
    public String provider() {
        return "openai";
    }
}
