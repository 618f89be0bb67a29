package dev.agentharness.spring;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.json.Json;
import dev.agentharness.llm.BridgedErrors;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelBridge;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.llm.Usage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** One call of a Spring AI model as one call of ours. */
final class SpringAiModel implements ChatModel {
    private static final Duration SILENCE = Duration.ofMinutes(3);
    private static final int MAX_CAUSES = 16;
    /** Spring AI's providers share no exception type, but their messages begin with the status. */
    private static final Pattern STATUS = Pattern.compile("(?:HTTP )?([45]\\d\\d)\\b[: -]*");

    private final String name;
    private final org.springframework.ai.chat.model.ChatModel model;
    private final ModelBridge bridge;

    SpringAiModel(String name, org.springframework.ai.chat.model.ChatModel model) {
        this.name = name;
        this.model = model;
        this.bridge = new ModelBridge(name, model.getClass().getName());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public ChatReply chat(ChatRequest request, CallContext context) {
        Prompt prompt;
        try {
            prompt = SpringAiPrompts.of(request, model.getOptions());
        } catch (IllegalArgumentException e) {
            throw bridge.unsuited(String.valueOf(e.getMessage()));
        }
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        context.onCancel(() -> cancelled.complete(true));
        Draft draft = new Draft(context);
        try (Stream<ChatResponse> pieces = pieces(prompt, draft)
                .timeout(SILENCE)
                .takeUntilOther(Mono.fromFuture(cancelled, true))
                .toStream()) {
            pieces.forEach(draft::add);
        } catch (RuntimeException e) {
            if (!cancelled.isDone() && !Thread.currentThread().isInterrupted()) {
                throw e instanceof ModelException own ? own : classify(e);
            }
        }
        if (cancelled.isDone() || Thread.currentThread().isInterrupted()) {
            throw new CancellationException("The model call was cancelled.");
        }
        if (draft.reason == null) {
            throw new ModelException(ModelException.Kind.RETRY, name + ": the reply ended before it was whole.");
        }
        return bridge.reply(
                request,
                context,
                Message.assistant(draft.text.toString(), draft.calls.toArray(ToolCall[]::new)),
                draft.reason,
                draft.usage,
                Json.object());
    }

    private Flux<ChatResponse> pieces(Prompt prompt, Draft draft) {
        try {
            return model.stream(prompt);
        } catch (UnsupportedOperationException doesNotStream) {
            // A call that returns is whole, whether or not it says why it ended.
            draft.reason = StopReason.COMPLETE;
            // A pooled thread would keep the inheritable thread-locals, such as the user, of its first caller.
            return Flux.using(
                    () -> Schedulers.newBoundedElastic(1, Integer.MAX_VALUE, "harness-spring-ai", 60, true),
                    own -> Mono.fromCallable(() -> model.call(prompt)).subscribeOn(own),
                    Scheduler::dispose,
                    false);
        }
    }

    private ModelException classify(Throwable thrown) {
        List<Throwable> chain = Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
        String what = name + ": "
                + chain.stream()
                        .map(each -> each.getClass().getSimpleName())
                        .distinct()
                        .collect(Collectors.joining(" from "));
        for (Throwable each : chain) {
            String words = String.valueOf(each.getMessage());
            Matcher status = STATUS.matcher(words);
            if (status.lookingAt()) {
                return BridgedErrors.DEFAULT.classify(
                        what + ", status " + status.group(1),
                        Integer.parseInt(status.group(1)),
                        words.substring(status.end()));
            }
        }
        return BridgedErrors.DEFAULT.classify(what, 0, String.valueOf(thrown.getMessage()));
    }

    /** The reply while it arrives. */
    private final class Draft {
        private final CallContext context;
        private final StringBuilder text = new StringBuilder();
        private final List<ToolCall> calls = new ArrayList<>();
        private @Nullable StopReason reason;
        private @Nullable Usage usage;
        private long size;

        Draft(CallContext context) {
            this.context = context;
        }

        void add(ChatResponse piece) {
            var counted = piece.getMetadata().getUsage();
            if (counted.getTotalTokens() > 0) {
                usage = new Usage(
                        counted.getPromptTokens(),
                        counted.getCompletionTokens(),
                        requireNonNullElse(counted.getCacheReadInputTokens(), 0L),
                        requireNonNullElse(counted.getCacheWriteInputTokens(), 0L),
                        0);
            }
            piece.getResults().forEach(this::addOutput);
        }

        private void addOutput(Generation generation) {
            String delta = requireNonNullElse(generation.getOutput().getText(), "");
            if (!delta.isEmpty()) {
                count(delta);
                text.append(delta);
                context.text(delta);
            }
            for (var call : generation.getOutput().getToolCalls()) {
                count(call.toString());
                calls.add(ToolCall.of(
                        requireNonNullElse(call.id(), ""),
                        requireNonNullElse(call.name(), ""),
                        requireNonNullElse(call.arguments(), "")));
            }
            reason = switch (requireNonNullElse(generation.getMetadata().getFinishReason(), "")
                    .toLowerCase(Locale.ROOT)) {
                case "", "_unknown" -> reason;
                case "length", "max_tokens", "model_length", "model_context_window_exceeded" -> StopReason.LENGTH;
                case "content_filter",
                        "content_filtered",
                        "refusal",
                        "safety",
                        "recitation",
                        "prohibited_content",
                        "guardrail_intervened" -> StopReason.REFUSED;
                case "error", "insufficient_system_resource", "malformed_function_call" ->
                    throw new ModelException(ModelException.Kind.RETRY, name + ": the server broke the reply off.");
                default -> StopReason.COMPLETE;
            };
        }

        private void count(String more) {
            if (size == 0) {
                context.begun();
            }
            size += more.length();
            if (size > context.maxReplyBytes()) {
                throw bridge.unsuited("the reply is over the limit of " + context.maxReplyBytes() + " bytes");
            }
        }
    }
}
