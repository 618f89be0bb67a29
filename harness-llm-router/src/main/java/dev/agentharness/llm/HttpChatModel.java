package dev.agentharness.llm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.json.Json;
import dev.agentharness.llm.http.BodyReader;
import dev.agentharness.llm.http.Exchange;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** What the three wire protocols share: one transport, one stream reader, and one way to put a reply together. */
public abstract class HttpChatModel implements ChatModel, AutoCloseable {
    /** Understands one protocol's replies. */
    interface ReplyParser {
        void whole(JsonNode body) throws IOException;

        /** Returns whether the event was progress, rather than a keep-alive. */
        boolean event(String name, JsonNode data) throws IOException;

        /** The stream said {@code [DONE]}. */
        default void done() throws IOException {}

        /** Whether nothing that matters can follow. */
        default boolean isOver() {
            return false;
        }

        /** Whether the reply and its usage have come, so that losing the connection now loses nothing. */
        default boolean isWhole() {
            return false;
        }

        /** Completes the draft, or throws if the reply was cut off. */
        void finish() throws IOException;
    }

    private static final byte[] DONE = "[DONE]".getBytes(UTF_8);

    final Endpoint endpoint;
    final boolean streaming;
    private final ModelSettings defaults;
    private final Abilities abilities;

    HttpChatModel(Builder<?> settings, Endpoint endpoint, Abilities usual) {
        this.endpoint = endpoint;
        this.streaming = settings.streaming;
        this.defaults = settings.settings;
        this.abilities = requireNonNullElse(settings.abilities, usual);
    }

    abstract byte[] encode(ChatRequest request, ModelSettings settings);

    abstract ReplyParser parser(ReplyDraft draft);

    @Override
    public final ChatReply chat(ChatRequest request, CallContext context) {
        return endpoint.post(encode(request, request.settings().over(defaults)), context, (exchange, body) -> {
            ReplyDraft draft = new ReplyDraft(context);
            ReplyParser parser = parser(draft);
            int first = body.peek();
            if (first == -1) {
                throw new IOException("the reply was blank");
            } else if (first == '{' || first == '[' || first == '<') {
                JsonNode whole = Json.mapper().readTree(body.rest(exchange::progress));
                if (whole.isArray() && whole.path(0).has("error")) {
                    throw new Endpoint.ErrorInBody(whole);
                }
                parser.whole(whole);
            } else {
                readStream(exchange, body, parser);
            }
            parser.finish();
            return draft.toReply(request, endpoint.origin, endpoint.name);
        });
    }

    private static void readStream(Exchange exchange, BodyReader body, ReplyParser parser) throws IOException {
        while (!parser.isOver()) {
            BodyReader.Event event = next(body, parser);
            if (event == null) {
                return;
            }
            if (event.data().length >= DONE.length
                    && Arrays.equals(event.data(), 0, DONE.length, DONE, 0, DONE.length)) {
                parser.done();
                return;
            }
            JsonNode data = event.name().equals("ping")
                    ? JsonNodeFactory.instance.missingNode()
                    : Json.mapper().readTree(event.data());
            if (!data.isMissingNode() && parser.event(event.name(), data)) {
                exchange.progress();
            }
        }
    }

    private static BodyReader.@Nullable Event next(BodyReader body, ReplyParser parser) throws IOException {
        try {
            return body.next();
        } catch (IOException e) {
            if (parser.isWhole() && !(e instanceof BodyReader.TooLarge)) {
                return null;
            }
            throw e;
        }
    }

    @Override
    public final String name() {
        return endpoint.name;
    }

    @Override
    public final Abilities abilities() {
        return abilities;
    }

    /** Closes the pooled connections. */
    @Override
    public final void close() {
        endpoint.close();
    }

    @Override
    public final String toString() {
        return endpoint.toString();
    }

    /**
     * The settings that every chat model has.
     *
     * @param <B> the builder itself
     */
    public abstract static class Builder<B extends Builder<B>> extends EndpointBuilder<B> {
        private boolean streaming = true;
        private ModelSettings settings = ModelSettings.NONE;
        private @Nullable Abilities abilities;

        Builder() {}

        /** On by default: listeners get text as it comes, and a stalled reply is noticed early. */
        public B streaming(boolean value) {
            streaming = value;
            return self();
        }

        /** For whatever a request leaves unset. */
        public B settings(ModelSettings value) {
            settings = value;
            return self();
        }

        /** What this model can take, for routers. */
        public B abilities(Abilities value) {
            abilities = value;
            return self();
        }
    }
}
