package dev.agentharness.llm;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps one model within its {@link EndpointLimits}. It never blocks: the caller decides whether to wait. */
final class Allowance {
    private final EndpointLimits limits;
    private final @Nullable RateLimiter requests;
    private final @Nullable RateLimiter tokens;
    private final @Nullable Bulkhead concurrency;

    /** Tokens that were used beyond their estimate and have not been charged yet. */
    private long debt;

    Allowance(EndpointLimits limits) {
        this.limits = limits;
        this.requests = limits.requests() == 0 ? null : limiter(limits.requests(), limits.period());
        this.tokens = limits.tokens() == 0 ? null : limiter(limits.tokens(), limits.period());
        this.concurrency = limits.concurrentCalls() == 0
                ? null
                : Bulkhead.of(
                        "calls",
                        BulkheadConfig.custom()
                                .maxConcurrentCalls(limits.concurrentCalls())
                                .maxWaitDuration(Duration.ZERO)
                                .build());
    }

    private static RateLimiter limiter(int permits, Duration period) {
        return RateLimiter.of(
                "limit",
                RateLimiterConfig.custom()
                        .limitForPeriod(permits)
                        .limitRefreshPeriod(period)
                        .timeoutDuration(Duration.ZERO)
                        .build());
    }

    boolean canEverTake(ChatRequest request) {
        return tokens == null || request.estimatedTokens() <= limits.tokens();
    }

    /** Takes everything that the call needs, or nothing. */
    boolean tryTake(ChatRequest request) {
        if (requests == null && tokens == null && concurrency == null) {
            return true;
        }
        int needed = tokens == null ? 0 : (int) Math.max(1, request.estimatedTokens());
        synchronized (this) {
            payDebt();
            boolean room =
                    (requests == null || available(requests) > 0) && (tokens == null || available(tokens) >= needed);
            return room
                    && (concurrency == null || concurrency.tryAcquirePermission())
                    && (requests == null || requests.acquirePermission())
                    && (tokens == null || tokens.acquirePermission(needed));
        }
    }

    void giveBack(ChatRequest request, long tokensUsed) {
        if (concurrency != null) {
            concurrency.onComplete();
        }
        if (tokens != null) {
            synchronized (this) {
                debt += Math.max(0, tokensUsed - request.estimatedTokens());
                payDebt();
            }
        }
    }

    private void payDebt() {
        int payable = tokens == null ? 0 : (int) Math.min(debt, available(tokens));
        if (tokens != null && payable > 0 && tokens.acquirePermission(payable)) {
            debt -= payable;
        }
    }

    private static int available(RateLimiter limiter) {
        return limiter.getMetrics().getAvailablePermissions();
    }
}
