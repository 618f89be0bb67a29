package dev.agentharness.llm;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.Spend;
import dev.agentharness.core.telemetry.Telemetry;
import dev.agentharness.llm.ModelException.Kind;
import dev.agentharness.llm.Station.Admission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One call's way along a route. This is the one place where model calls are retried. */
final class RoutedCall {
    record Policy(
            RetryPolicy retry, Duration maxWait, @Nullable Duration hedgeAfter) {}

    /** With another model at hand, a longer Retry-After is not waited for. */
    private static final Duration WORTH_WAITING = Duration.ofSeconds(2);

    private static final Duration LOOK_AGAIN = Duration.ofMillis(10);

    private final Policy policy;
    private final List<Station> chain;
    private final ChatRequest request;
    private final Relay context;
    private final List<ModelAttempt> attempts = new ArrayList<>(0);
    private final Map<Station, Integer> tries = new HashMap<>();
    private Spend raced = Spend.NONE;
    private @Nullable ModelException last;

    RoutedCall(Policy policy, List<Station> chain, ChatRequest request, CallContext context) {
        this.policy = policy;
        this.chain = chain;
        this.request = request;
        this.context = new Relay(context, () -> true);
    }

    ChatReply run() {
        refuseUnpriced();
        List<Station> open = new ArrayList<>(chain);
        open.removeIf(this::isUnfit);
        List<Station> putOff = new ArrayList<>(0);
        while (!open.isEmpty()) {
            ChatReply reply = tryOne(open.remove(0), open, putOff);
            if (reply != null) {
                return reply;
            }
        }
        return waitForAny(putOff);
    }

    /** All are checked on every call, so that a fallback's missing price does not first show during an outage. */
    private void refuseUnpriced() {
        for (Station station : chain) {
            if (!station.hasPrice() && context.needsPrice()) {
                throw ModelException.ofRequest(
                        Kind.FATAL,
                        "The run has a cost bound, but the model \"" + station.model.name()
                                + "\" has no price. Give the router prices(...).");
            }
        }
    }

    private boolean isUnfit(Station station) {
        Abilities abilities = station.model.abilities();
        String lack = abilities.lackFor(request);
        if (lack != null) {
            return passBy(station, Kind.FALLBACK, "it cannot take " + lack);
        }
        if (abilities.contextWindow() != Long.MAX_VALUE && request.estimatedTokens() > abilities.contextWindow()) {
            return passBy(
                    station,
                    Kind.CONTEXT,
                    "about " + request.estimatedTokens() + " tokens do not fit its window of "
                            + abilities.contextWindow());
        }
        return !station.allowance.canEverTake(request)
                && passBy(station, Kind.FALLBACK, "the request is larger than its whole token limit");
    }

    /** Tries one model until it answers, or until it is better to move on. One that may yet serve joins {@code putOff}. */
    private @Nullable ChatReply tryOne(Station station, List<Station> next, List<Station> putOff) {
        while (true) {
            Admission admission = station.admit(request, false);
            if (admission != Admission.GRANTED) {
                passBy(
                        station,
                        Kind.RETRY,
                        admission == Admission.DOWN
                                ? "its circuit breaker is open"
                                : "it is at a limit, or asked for a pause");
                putOff.add(station);
                return null;
            }
            ChatReply reply = attempt(station, admission, next);
            Duration pause = reply == null ? pauseBeforeRetry(station) : null;
            if (pause == null) {
                return reply;
            }
            boolean tooLong = pause.compareTo(next.isEmpty() ? policy.maxWait() : WORTH_WAITING) > 0
                    && requireNonNull(last).retryAfter().isPresent();
            if (tooLong || station.isDown()) {
                putOff.add(station);
                return null;
            }
            context.pause(pause);
        }
    }

    /** Nothing could serve at once. Waits for a busy model, and tries one that is down if there is nothing else at all. */
    private ChatReply waitForAny(List<Station> stations) {
        long deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(policy.maxWait());

        for (int i = 0; !stations.isEmpty(); i++) {
            Station station = stations.get(i % stations.size());
            // Its own breaker is left to admit(), since that may open at any moment.
            Admission admission = station.admit(
                    request,
                    (last == null || tries.containsKey(station))
                            && stations.stream().allMatch(other -> other == station || other.isDown()));
            if (admission == Admission.GRANTED || admission == Admission.LAST_RESORT) {
                ChatReply reply = attempt(station, admission, List.of());
                if (reply != null) {
                    return reply;
                }
                Duration pause = pauseBeforeRetry(station);
                if (pause == null || pause.compareTo(policy.maxWait()) > 0) {
                    stations.remove(station);
                } else {
                    context.pause(pause);
                }
            } else if (admission == Admission.DOWN || station.coolingLeft().toNanos() >= deadline - System.nanoTime()) {
                stations.remove(station);
            } else {
                context.pause(LOOK_AGAIN);
            }
        }
        throw exhausted();
    }

    /** Null if it failed. */
    private @Nullable ChatReply attempt(Station station, Admission admission, List<Station> next) {
        tries.merge(station, 1, Integer::sum);
        try {
            Duration hedgeAfter = policy.hedgeAfter();
            ChatReply reply = hedgeAfter == null || next.isEmpty()
                    ? station.call(admission, request, context)
                    : new Race(request, context, attempts::add, spend -> raced = raced.plus(spend))
                            .run(station, next, hedgeAfter);
            attempts.addAll(reply.attempts());
            if (station != chain.get(0) && Telemetry.current().isOn()) {
                Telemetry.current().metrics().fallback(reply.model());
            }
            return attempts.isEmpty()
                    ? reply
                    : reply.with(attempts, reply.spend().plus(raced));
        } catch (ModelException e) {
            last = e;
            attempts.addAll(
                    e.attempts().isEmpty()
                            ? List.of(new ModelAttempt(station.model.name(), e.kind(), e.getMessage()))
                            : e.attempts());
            context.reset();
            if (e.kind() == Kind.FATAL) {
                throw exhausted();
            }
            return null;
        }
    }

    /** Null if the model is not to be tried again. */
    private @Nullable Duration pauseBeforeRetry(Station station) {
        int attempt = requireNonNull(tries.get(station));
        ModelException failure = requireNonNull(last);
        if (!failure.retryable() || attempt >= policy.retry().maxAttempts()) {
            return null;
        }
        // Jitter keeps the runs that failed together from coming back together.
        long backOff = policy.retry().delayAfter(attempt).toNanos();
        long jitter = ThreadLocalRandom.current().nextLong(backOff / 2 + 1);
        return failure.retryAfter().orElse(Duration.ofNanos(backOff / 2)).plusNanos(jitter);
    }

    private boolean passBy(Station station, Kind kind, String why) {
        return attempts.add(new ModelAttempt(station.model.name(), kind, ModelAttempt.PASSED_BY + why));
    }

    private ModelException exhausted() {
        Kind lastKind = last == null ? attempts.get(attempts.size() - 1).kind() : last.kind();
        // If any model would take a smaller request, that is the caller's best move.
        Kind kind = lastKind != Kind.FATAL && attempts.stream().anyMatch(attempt -> attempt.kind() == Kind.CONTEXT)
                ? Kind.CONTEXT
                : lastKind;
        String tried = attempts.stream().map(attempt -> "\n- " + attempt).collect(Collectors.joining());
        return new ModelException(
                kind,
                "No model answered." + tried,
                last,
                last == null ? 0 : last.status(),
                last == null ? null : last.retryAfter().orElse(null),
                kind == Kind.RETRY,
                attempts);
    }
}
