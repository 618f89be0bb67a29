package dev.agentharness.langchain4j;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.json.Json;
import dev.agentharness.llm.Abilities;
import dev.agentharness.llm.BridgedErrors;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelBridge;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.exception.ContentFilteredException;
import dev.langchain4j.exception.UnsupportedFeatureException;
import dev.langchain4j.model.ModelProvider;
import dev.langchain4j.model.chat.Capability;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.output.FinishReason;
import java.time.Duration;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** A LangChain4j chat model as a {@link ChatModel}. Immutable; each setting returns a changed copy. */
public final class LangChain4jChatModel implements ChatModel {
    private interface Call {
        ChatResponse make(dev.langchain4j.model.chat.request.ChatRequest request, CallContext context) throws Exception;
    }

    private record Client(Class<?> type, ModelProvider provider, Set<Capability> capabilities, Call call) {}

    private final Client client;
    private final String name;
    private final Abilities abilities;
    private final BridgedErrors errors;
    private final ModelBridge bridge;
    private final Requests requests;

    private LangChain4jChatModel(Client client, String name, Abilities abilities, BridgedErrors errors) {
        this.client = client;
        this.name = name;
        this.abilities = abilities;
        this.errors = errors;
        this.bridge = new ModelBridge(name, client.type().getName());
        this.requests = new Requests(bridge, client.capabilities().contains(Capability.RESPONSE_FORMAT_JSON_SCHEMA));
    }

    /** A blocking model. These retry by themselves, so a router does not, unless {@link #withoutOwnRetries()}. */
    public static LangChain4jChatModel of(dev.langchain4j.model.chat.ChatModel model) {
        Call call = (request, context) -> {
            ChatResponse response = model.chat(request);
            context.begun();
            String text = response.aiMessage().text();
            if (text != null && !text.isEmpty() && text.length() <= context.maxReplyBytes()) {
                context.text(text);
            }
            return response;
        };
        return new LangChain4jChatModel(
                new Client(model.getClass(), model.provider(), model.supportedCapabilities(), call),
                nameOf(model, model.defaultRequestParameters()),
                Abilities.ALL,
                BridgedErrors.DEFAULT);
    }

    /** A streaming model, which may be silent for up to three minutes. These do not retry, so a router does. */
    public static LangChain4jChatModel streaming(StreamingChatModel model) {
        return streaming(model, Duration.ofMinutes(3));
    }

    /** A streaming model whose call fails when no token comes for {@code idleTimeout}. */
    public static LangChain4jChatModel streaming(StreamingChatModel model, Duration idleTimeout) {
        if (idleTimeout.isNegative() || idleTimeout.isZero()) {
            throw new IllegalArgumentException("idleTimeout must be positive, not " + idleTimeout);
        }
        Call call = (request, context) -> {
            StreamedCall stream = new StreamedCall();
            model.chat(request, stream);
            return stream.await(context, idleTimeout);
        };
        return new LangChain4jChatModel(
                new Client(model.getClass(), model.provider(), model.supportedCapabilities(), call),
                nameOf(model, model.defaultRequestParameters()),
                Abilities.ALL,
                BridgedErrors.DEFAULT.withoutClientRetries());
    }

    private static String nameOf(Object model, ChatRequestParameters defaults) {
        return requireNonNullElse(defaults.modelName(), model.getClass().getName());
    }

    /** For prices, limits and errors. By default the name that the model was built with. */
    public LangChain4jChatModel withName(String value) {
        return new LangChain4jChatModel(client, value, abilities, errors);
    }

    /** What a router may send it. By default everything. */
    public LangChain4jChatModel withAbilities(Abilities value) {
        return new LangChain4jChatModel(client, name, value, errors);
    }

    /** Says that the model was built with {@code maxRetries(0)}, so that a router retries it. */
    public LangChain4jChatModel withoutOwnRetries() {
        return new LangChain4jChatModel(client, name, abilities, errors.withoutClientRetries());
    }

    /** Shows the provider's words in errors, with these values masked. Give the model's key. */
    public LangChain4jChatModel quotingErrors(String... secrets) {
        return new LangChain4jChatModel(client, name, abilities, errors.quoting(secrets));
    }

    @Override
    public ChatReply chat(ChatRequest request, CallContext context) {
        dev.langchain4j.model.chat.request.ChatRequest translated;
        try {
            translated = requests.translate(request);
        } catch (IllegalArgumentException e) {
            throw bridge.unsuited("LangChain4j cannot take this request: " + e.getMessage());
        }
        // Run on this thread. The task is there to interrupt it on a cancel, and only while the call lasts.
        FutureTask<ChatResponse> task = new FutureTask<>(() -> client.call().make(translated, context));
        context.onCancel(() -> task.cancel(true));
        task.run();
        if (task.isCancelled()) {
            Thread.interrupted();
            throw Failures.cancelled();
        }
        try {
            return reply(request, context, task.get());
        } catch (InterruptedException e) {
            return failed(request, context, e);
        } catch (ExecutionException e) {
            return failed(request, context, requireNonNullElse(e.getCause(), e));
        }
    }

    private ChatReply failed(ChatRequest request, CallContext context, Throwable cause) {
        if (cause instanceof ContentFilteredException) {
            return bridge.reply(request, context, Message.assistant(""), StopReason.REFUSED, null, Json.object());
        } else if (cause instanceof UnsupportedFeatureException) {
            throw bridge.unsuited(String.valueOf(cause.getMessage()));
        } else if (cause instanceof StreamedCall.TooLarge) {
            throw bridge.unsuited("the reply is over the limit of " + context.maxReplyBytes() + " bytes");
        } else if (cause instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        throw Failures.classify(name, cause, errors);
    }

    private ChatReply reply(ChatRequest request, CallContext context, ChatResponse response) {
        AiMessage said = response.aiMessage();
        ToolCall[] calls = said.toolExecutionRequests().stream()
                .map(call -> ToolCall.of(
                        requireNonNullElse(call.id(), ""),
                        requireNonNullElse(call.name(), ""),
                        requireNonNullElse(call.arguments(), "")))
                .toArray(ToolCall[]::new);
        StopReason reason = switch (requireNonNullElse(response.finishReason(), FinishReason.STOP)) {
            case STOP, TOOL_EXECUTION -> StopReason.COMPLETE;
            case LENGTH -> StopReason.LENGTH;
            // OTHER hides Anthropic's refusals among other early ends. None of them is a whole answer.
            case CONTENT_FILTER, OTHER -> StopReason.REFUSED;
        };
        return bridge.reply(
                request,
                context,
                Message.assistant(requireNonNullElse(said.text(), ""), calls),
                reason,
                Tokens.of(response.tokenUsage()),
                Reasoning.save(said));
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String provider() {
        return client.provider() == ModelProvider.OPEN_AI
                ? "openai"
                : client.provider().name().toLowerCase(Locale.ROOT);
    }

    @Override
    public Abilities abilities() {
        return abilities;
    }
}
