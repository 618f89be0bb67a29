package dev.agentharness.llm;

import java.util.Map;

/** A model behind Anthropic's Messages protocol. */
public final class AnthropicModel extends HttpChatModel {
    private final AnthropicEncoder encoder;

    private AnthropicModel(Builder settings) {
        super(
                settings,
                new Endpoint(
                        settings,
                        "https://api.anthropic.com",
                        "/v1/messages",
                        "x-api-key",
                        Map.of("anthropic-version", "2023-06-01")),
                Abilities.ALL);
        this.encoder = new AnthropicEncoder(
                endpoint, streaming, settings.promptCaching, settings.adaptiveThinking, settings.thinkingBudget);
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
        return new AnthropicParser(draft);
    }

    /** A model's id is required, and a key or a base URL. The output cap is 8,192 tokens, beside any thinking budget, unless set. */
    public static final class Builder extends HttpChatModel.Builder<Builder> {
        private boolean promptCaching = true;
        private boolean adaptiveThinking;
        private int thinkingBudget;

        private Builder() {}

        /** On by default, since an agent sends its whole history again every turn. */
        public Builder promptCaching(boolean value) {
            promptCaching = value;
            return this;
        }

        /** Lets the model decide how much to think. For Claude 4.6 and later. */
        public Builder adaptiveThinking() {
            adaptiveThinking = true;
            thinkingBudget = 0;
            return this;
        }

        /** A fixed thinking budget of at least 1,024 tokens. For Claude 4.6 and earlier. */
        public Builder thinkingBudget(int tokens) {
            if (tokens < 1024) {
                throw new IllegalArgumentException("A thinking budget is at least 1024 tokens, not " + tokens);
            }
            adaptiveThinking = false;
            thinkingBudget = tokens;
            return this;
        }

        public AnthropicModel build() {
            return new AnthropicModel(this);
        }
    }

    @Override
    public String provider() {
        return "anthropic";
    }
}
