package dev.agentharness.skills;

import dev.agentharness.core.StepContext;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.telemetry.Telemetry;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Ready-made interceptors, for {@link Skill#with}. Each keeps its state in this process, for all the skills that share it. */
public final class Guards {
    private static final Logger log = LoggerFactory.getLogger(Guards.class);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

    private Guards() {}

    /** A call waits up to five seconds for its turn, and is then refused. */
    public static SkillInterceptor rateLimit(int calls, Duration period) {
        return rateLimit(RateLimiter.of(
                "skill",
                RateLimiterConfig.custom()
                        .limitForPeriod(calls)
                        .limitRefreshPeriod(period)
                        .timeoutDuration(LONGEST_WAIT)
                        .build()));
    }

    public static SkillInterceptor rateLimit(RateLimiter limiter) {
        return (call, next) -> limiter.acquirePermission()
                ? next.get()
                : call.refuse(SkillResult.RATE_LIMITED, "The skill is over its rate limit, and was not called.");
    }

    /** A call waits up to five seconds for a place, and is then refused. */
    public static SkillInterceptor bulkhead(int concurrentCalls) {
        return bulkhead(Bulkhead.of(
                "skill",
                BulkheadConfig.custom()
                        .maxConcurrentCalls(concurrentCalls)
                        .maxWaitDuration(LONGEST_WAIT)
                        .build()));
    }

    public static SkillInterceptor bulkhead(Bulkhead bulkhead) {
        return (call, next) -> {
            if (!bulkhead.tryAcquirePermission()) {
                return call.refuse(SkillResult.BUSY, "The skill has too many calls in progress, and was not called.");
            }
            try {
                return next.get();
            } finally {
                bulkhead.onComplete();
            }
        };
    }

    /** Opens for 30 seconds when half of the last 20 attempts, and at least 10, threw. Refusals are not failures. */
    public static SkillInterceptor circuitBreaker() {
        return circuitBreaker(CircuitBreaker.of(
                "skill",
                CircuitBreakerConfig.custom()
                        .slidingWindowSize(20)
                        .minimumNumberOfCalls(10)
                        .waitDurationInOpenState(Duration.ofSeconds(30))
                        .permittedNumberOfCallsInHalfOpenState(1)
                        .maxWaitDurationInHalfOpenState(Duration.ofMinutes(1))
                        .slowCallDurationThreshold(Duration.ofDays(1))
                        .build()));
    }

    public static SkillInterceptor circuitBreaker(CircuitBreaker breaker) {
        return (call, next) -> {
            Telemetry telemetry = Telemetry.current();
            if (telemetry.isOn()) {
                telemetry
                        .metrics()
                        .breaker(
                                "skill:" + call.spec().name(), () -> breaker.getState() != CircuitBreaker.State.CLOSED);
            }
            if (!breaker.tryAcquirePermission()) {
                return call.refuse(SkillResult.CIRCUIT_OPEN, "The skill has been failing, and was not called.");
            }
            return observed(call, next, result -> {
                if (result.cause() == null) {
                    breaker.onSuccess(result.duration().toNanos(), TimeUnit.NANOSECONDS);
                } else {
                    breaker.onError(result.duration().toNanos(), TimeUnit.NANOSECONDS, result.cause());
                }
            });
        };
    }

    /** Tells the observer once: of the result, or of the timeout of a read that is stuck where no interrupt reaches. */
    private static SkillResult<JsonNode> observed(
            SkillCall call, Supplier<SkillResult<JsonNode>> next, Consumer<SkillResult<JsonNode>> observer) {
        AtomicBoolean told = new AtomicBoolean();
        Consumer<SkillResult<JsonNode>> once = result -> {
            if (!told.getAndSet(true)) {
                observer.accept(result);
            }
        };
        call.step()
                .onCancel(() -> once.accept(SkillResult.unexpected(
                        call.spec(),
                        new HarnessException(StepFailedException.TIMEOUT, "The call timed out, or was cancelled."))));
        SkillResult<JsonNode> result = next.get();
        once.accept(result);
        return result;
    }

    /** Reports every attempt, and every call that was turned away. A sink that throws is logged, and changes no outcome. */
    public static SkillInterceptor audit(Consumer<AuditEvent> sink) {
        return new SkillInterceptor() {
            @Override
            public SkillResult<JsonNode> around(SkillCall call, Supplier<SkillResult<JsonNode>> next) {
                return observed(call, next, result -> refused(call, result));
            }

            @Override
            public void refused(SkillCall call, SkillResult<JsonNode> result) {
                StepContext step = call.step();
                try {
                    sink.accept(new AuditEvent(
                            Instant.now(),
                            step.caller(),
                            step.runId(),
                            step.path(),
                            step.idempotencyKey(),
                            call.arguments(),
                            result));
                } catch (RuntimeException e) {
                    log.error(
                            "The audit event of \"{}\" in run \"{}\" was not delivered", step.path(), step.runId(), e);
                }
            }
        };
    }
}
