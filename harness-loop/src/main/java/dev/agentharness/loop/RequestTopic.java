package dev.agentharness.loop;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.Mailbox;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillResult;
import dev.agentharness.skills.SkillSpec;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/**
 * As a {@link Topic}, for messages that want a reply. Thread-safe; each instance has a circuit breaker for each tenant,
 * in this process.
 *
 * @param <Q> the request
 * @param <A> the reply
 */
public final class RequestTopic<Q, A> {
    private static final CircuitBreakerConfig BREAKER = CircuitBreakerConfig.custom()
            .slidingWindowSize(10)
            .minimumNumberOfCalls(5)
            .waitDurationInOpenState(Duration.ofSeconds(30))
            .permittedNumberOfCallsInHalfOpenState(1)
            .maxWaitDurationInHalfOpenState(Duration.ofMinutes(10))
            .build();

    private final Mailbox.Address address;
    private final JsonType<Q> requestType;
    private final JsonType<A> replyType;
    private final Effect effect;
    private final Duration timeout;
    private final CircuitBreakerConfig breaking;
    private final Flow.@Nullable Body<Q, A> fallback;
    private final Map<String, CircuitBreaker> breakers = new ConcurrentHashMap<>();

    private RequestTopic(
            Mailbox.Address address,
            JsonType<Q> requestType,
            JsonType<A> replyType,
            Effect effect,
            Duration timeout,
            CircuitBreakerConfig breaking,
            Flow.@Nullable Body<Q, A> fallback) {
        this.address = address;
        this.requestType = requestType;
        this.replyType = replyType;
        this.effect = effect;
        this.timeout = timeout;
        this.breaking = breaking;
        this.fallback = fallback;
    }

    /** {@code effect} says whether serving a request may write. If so, one that a member has taken never times out. */
    public static <Q, A> RequestTopic<Q, A> of(
            String role, String name, Class<Q> request, Class<A> reply, Effect effect) {
        return of(role, name, JsonType.of(request), JsonType.of(reply), effect);
    }

    public static <Q, A> RequestTopic<Q, A> of(
            String role, String name, TypeReference<Q> request, TypeReference<A> reply, Effect effect) {
        return of(role, name, JsonType.of(request), JsonType.of(reply), effect);
    }

    private static <Q, A> RequestTopic<Q, A> of(
            String role, String name, JsonType<Q> request, JsonType<A> reply, Effect effect) {
        return new RequestTopic<>(
                new Mailbox.Address(role, name), request, reply, effect, Duration.ofMinutes(5), BREAKER, null);
    }

    /** By default five minutes. */
    public RequestTopic<Q, A> withTimeout(Duration value) {
        return new RequestTopic<>(address, requestType, replyType, effect, value, breaking, fallback);
    }

    /** By default it opens for 30 seconds when half of the last ten requests, and at least five, failed. */
    public RequestTopic<Q, A> withCircuitBreaker(CircuitBreakerConfig value) {
        return new RequestTopic<>(address, requestType, replyType, effect, timeout, value, fallback);
    }

    /** Answers in the sender's own run after a timeout, a refusal or an open breaker. A deadlock is not hidden by it. */
    public RequestTopic<Q, A> withFallback(Flow.Body<Q, A> value) {
        return new RequestTopic<>(address, requestType, replyType, effect, timeout, breaking, value);
    }

    /**
     * Asks a member of the role, and waits with no thread.
     *
     * @throws StepFailedException with one of {@link Mailbox}'s codes, {@code CIRCUIT_OPEN}, or the member's own
     */
    public A request(RunContext run, String step, Q request) {
        return run.scope(step, "request:" + address.role(), replyType, RetryPolicy.none(), inside -> {
            try {
                return ask(inside, request);
            } catch (StepFailedException e) {
                if (fallback == null
                        || e.code().equals(Mailbox.DEADLOCK)
                        || e.code().equals(StepFailedException.RESULT_NOT_STORED)) {
                    throw e;
                }
                return inside.call("fallback", Flow.of("fallback", requestType, replyType, fallback), request);
            }
        });
    }

    /** The breaker is used in steps, so that a replay neither asks it again nor counts an outcome twice. */
    private A ask(RunContext run, Q request) {
        CircuitBreaker breaker =
                breakers.computeIfAbsent(run.caller().tenant(), tenant -> CircuitBreaker.of(address.role(), breaking));
        run.step("admit", Effect.READ_ONLY, Boolean.class, step -> {
            if (!breaker.tryAcquirePermission()) {
                throw new RefusedException(
                        SkillResult.CIRCUIT_OPEN,
                        "Requests to \"" + address.role() + "\" have been failing, so this one was not sent.");
            }
            return true;
        });
        try {
            A reply = run.mailbox().request("request", address, requestType, request, replyType, effect, timeout);
            count(run, "served", () -> breaker.onSuccess(0, TimeUnit.NANOSECONDS));
            return reply;
        } catch (StepFailedException failed) {
            count(run, "failed", () -> breaker.onError(0, TimeUnit.NANOSECONDS, failed));
            throw failed;
        }
    }

    private static void count(RunContext run, String step, Runnable outcome) {
        run.step(step, Effect.READ_ONLY, Boolean.class, attempt -> {
            outcome.run();
            return true;
        });
    }

    /**
     * In a member's run: waits for one request and replies with what the handler returns. If the handler fails having
     * written nothing, the sender is refused and this run goes on; otherwise this run fails, and a resume carries it on.
     *
     * @return false if no request came within {@code idle}
     */
    public boolean serve(RunContext run, String step, Duration idle, Flow.Body<Topic.Received<Q>, A> handler) {
        return run.scope(step, "serve:" + address.type(), JsonType.of(Boolean.class), RetryPolicy.none(), inside -> {
            Mailbox.Letter letter =
                    inside.mailbox().receive("receive", address, idle).orElse(null);
            if (letter == null) {
                return false;
            }
            A reply;
            try {
                reply = inside.scope(
                        "handle",
                        "handler",
                        replyType,
                        RetryPolicy.none(),
                        own -> replyType.validate(handler.run(
                                new Topic.Received<>(
                                        requestType.fromTree(letter.body()), letter.from(), letter.caller()),
                                own)));
            } catch (StepFailedException failed) {
                if (inside.hasWritten("handle")) {
                    throw failed;
                }
                inside.mailbox().refuse("refuse", letter, failed.code(), failed.detail());
                return true;
            }
            inside.mailbox().reply("reply", letter, replyType, reply);
            return true;
        });
    }

    /** For an agent to ask the role. The request must be a record or a bean. */
    public Skill<Q, A> asSkill(String name, String description) {
        return Skill.of(
                SkillSpec.of(name, description, effect),
                Flow.of(name, requestType, replyType, (request, run) -> request(run, "request", request)));
    }
}
