package dev.agentharness.llm;

import dev.agentharness.core.Spend;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One model inside a router, with its health, limits and price. */
final class Station {
    /** Whether a call may start now. After either of the first two, {@link #call} must follow. */
    enum Admission {
        GRANTED,
        /** Granted although the breaker is open, since there is nothing else to try. */
        LAST_RESORT,
        BUSY,
        DOWN
    }

    private static final Duration LONGEST_COOLING = Duration.ofMinutes(10);

    final ChatModel model;
    final Allowance allowance;
    private final CircuitBreaker breaker;
    private final @Nullable Price price;
    private final Accounts accounts;
    private final LongAdder calls = new LongAdder();
    private final LongAdder failures = new LongAdder();
    private final AtomicInteger inFlight = new AtomicInteger();
    private volatile long coolUntil = System.nanoTime();
    private volatile String lastFailure = "";

    Station(ChatModel model, EndpointLimits limits, Duration cooldown, @Nullable Price price, Accounts accounts) {
        this.model = model;
        this.allowance = new Allowance(limits);
        this.price = price;
        this.accounts = accounts;
        this.breaker = CircuitBreaker.of(
                model.name(),
                CircuitBreakerConfig.custom()
                        .slidingWindowSize(20)
                        .minimumNumberOfCalls(10)
                        .failureRateThreshold(60)
                        .waitDurationInOpenState(cooldown)
                        .permittedNumberOfCallsInHalfOpenState(1)
                        .build());
    }

    /** Another router has a price table of its own, and refuses for itself. */
    boolean hasPrice() {
        return price != null || model instanceof ModelRouter;
    }

    boolean isDown() {
        return breaker.getState() != CircuitBreaker.State.CLOSED;
    }

    Duration coolingLeft() {
        return Duration.ofNanos(Math.max(0, coolUntil - System.nanoTime()));
    }

    Admission admit(ChatRequest request, boolean lastResort) {
        boolean closed = breaker.tryAcquirePermission();
        if (!closed && !lastResort) {
            return Admission.DOWN;
        }
        if (coolUntil - System.nanoTime() <= 0 && allowance.tryTake(request)) {
            return closed ? Admission.GRANTED : Admission.LAST_RESORT;
        }
        if (closed) {
            breaker.releasePermission();
        }
        return Admission.BUSY;
    }

    /** Durations are not reported to the breaker: a slow model is not a broken one. */
    ChatReply call(Admission admission, ChatRequest request, CallContext context) {
        long tokensUsed = 0;
        calls.increment();
        inFlight.incrementAndGet();
        try {
            // The choice by name has been made, and means nothing to a router inside this one.
            ChatReply reply = AttemptSpan.around(
                    model,
                    this::isDown,
                    () -> model.chat(
                            model instanceof ModelRouter
                                    ? request.withRouting(Routing.DEFAULT.withPurpose(
                                            request.routing().purpose()))
                                    : request,
                            context));
            tokensUsed = reply.spend().tokens();
            if (admission == Admission.LAST_RESORT) {
                breaker.reset();
            }
            breaker.onSuccess(0, TimeUnit.NANOSECONDS);
            return reply.with(reply.attempts(), charge(reply.usage(), reply.spend(), context));
        } catch (RuntimeException | Error e) {
            if (e instanceof ModelException failure && failure.endpointAtFault()) {
                noteFailure(failure);
            } else if (admission == Admission.GRANTED) {
                breaker.releasePermission();
            }
            throw e;
        } finally {
            inFlight.decrementAndGet();
            allowance.giveBack(request, tokensUsed);
        }
    }

    private void noteFailure(ModelException failure) {
        failures.increment();
        lastFailure = failure.getMessage();
        if (failure.status() == 429 && failure.retryAfter().isPresent()) {
            // It works, and has said when to come back.
            breaker.releasePermission();
        } else {
            breaker.onError(0, TimeUnit.NANOSECONDS, failure);
        }
        failure.retryAfter()
                .ifPresent(asked -> coolUntil =
                        System.nanoTime() + (asked.compareTo(LONGEST_COOLING) < 0 ? asked : LONGEST_COOLING).toNanos());
    }

    /** A model that hangs never fails while it is hedged, so losing without a token must count against it. */
    void noteOvertaken() {
        breaker.onError(0, TimeUnit.NANOSECONDS, new TimeoutException());
    }

    /** A call that was cancelled reports no usage, but its prompt is paid for. */
    Spend chargeCancelled(ChatRequest request, CallContext context) {
        return charge(
                Usage.of(request.estimatedTokens(), 0), Spend.ofCall(request.estimatedTokens(), 0, null), context);
    }

    private Spend charge(@Nullable Usage usage, Spend reported, CallContext context) {
        Spend spend = price == null || usage == null
                ? reported
                : Spend.ofCall(
                        reported.inputTokens(), reported.outputTokens(), price.of(usage, reported.outputTokens()));
        return accounts.add(model.name(), context.tenant(), spend);
    }

    EndpointHealth health() {
        EndpointHealth.State state = switch (breaker.getState()) {
            case OPEN -> EndpointHealth.State.DOWN;
            case HALF_OPEN -> EndpointHealth.State.PROBING;
            default -> coolingLeft().isZero() ? EndpointHealth.State.HEALTHY : EndpointHealth.State.COOLING;
        };
        return new EndpointHealth(model.name(), state, calls.sum(), failures.sum(), inFlight.get(), lastFailure);
    }
}
