package dev.agentharness.llm;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.telemetry.Activity;
import dev.agentharness.core.telemetry.Conventions;
import dev.agentharness.core.telemetry.Metrics;
import dev.agentharness.core.telemetry.Telemetry;
import java.util.List;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Reports one attempt at one model. */
final class AttemptSpan {
    private AttemptSpan() {}

    static ChatReply around(ChatModel model, BooleanSupplier breakerOpen, Supplier<ChatReply> call) {
        Telemetry telemetry = Telemetry.current();
        // A router inside a router reports its own attempts.
        if (!telemetry.isOn() || model instanceof ModelRouter) {
            return call.get();
        }
        Metrics metrics = telemetry.metrics();
        metrics.breaker("model:" + model.name(), breakerOpen);
        long start = System.nanoTime();
        Activity span = telemetry.start(Conventions.CHAT, model.name()).set(Conventions.PROVIDER, model.provider());
        try {
            ChatReply reply = call.get();
            metrics.modelAnswered(model.provider(), model.name(), System.nanoTime() - start);
            span.set(
                    Conventions.FINISH_REASONS,
                    List.of(reply.stopReason().name().toLowerCase(Locale.ROOT)));
            Usage usage = reply.usage();
            if (usage != null) {
                metrics.tokens(model.provider(), model.name(), usage.inputTokens(), usage.outputTokens());
                span.set(Conventions.INPUT_TOKENS, usage.inputTokens())
                        .set(Conventions.OUTPUT_TOKENS, usage.outputTokens())
                        .set(Conventions.CACHE_READ_TOKENS, usage.cacheReadTokens())
                        .set(Conventions.CACHE_WRITE_TOKENS, usage.cacheWriteTokens())
                        .set(Conventions.REASONING_TOKENS, usage.reasoningTokens());
            }
            return reply;
        } catch (RuntimeException e) {
            String code = e instanceof HarnessException ours
                    ? ours.code()
                    : e.getClass().getSimpleName();
            metrics.modelFailed(model.provider(), model.name(), code, System.nanoTime() - start);
            span.failed(code);
            throw e;
        } finally {
            span.close();
        }
    }
}
