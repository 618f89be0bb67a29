package dev.agentharness.core.telemetry;

import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.DoubleCounter;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.LongHistogram;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableLongGauge;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One runtime's instruments. */
public final class Metrics {
    private static final List<Double> SECONDS =
            Stream.iterate(0.01, bound -> bound * 2).limit(14).toList();
    private static final List<Long> TOKENS =
            Stream.iterate(1L, bound -> bound * 4).limit(14).toList();

    private final LongCounter runs;
    private final DoubleHistogram runDuration;
    private final DoubleHistogram skillDuration;
    private final DoubleHistogram modelDuration;
    private final LongHistogram tokens;
    private final DoubleCounter cost;
    private final LongCounter fallbacks;
    private final List<ObservableLongGauge> gauges;
    private final Map<String, BooleanSupplier> breakers = new ConcurrentHashMap<>();

    Metrics(Meter meter, LongSupplier waitingRuns) {
        runs = meter.counterBuilder("harness.runs")
                .setUnit("{run}")
                .setDescription("Runs that ended, paused or began to wait")
                .build();
        runDuration = seconds(meter, "harness.run.duration", "Active time of the runs that completed or failed");
        skillDuration = seconds(meter, "harness.skill.duration", "Skill calls, with their retries");
        modelDuration = seconds(meter, Conventions.MODEL_DURATION, "Attempts at model calls");
        tokens = meter.histogramBuilder(Conventions.TOKEN_USAGE)
                .ofLongs()
                .setUnit("{token}")
                .setExplicitBucketBoundariesAdvice(TOKENS)
                .build();
        cost = meter.counterBuilder("harness.cost")
                .ofDoubles()
                .setDescription("In the unit of the price table")
                .build();
        fallbacks = meter.counterBuilder("harness.model.fallbacks")
                .setDescription("Calls that a model served in another's place")
                .build();
        gauges = List.of(
                meter.gaugeBuilder("harness.runs.waiting")
                        .ofLongs()
                        .setDescription("In the whole store")
                        .buildWithCallback(gauge -> gauge.record(waitingRuns.getAsLong())),
                meter.gaugeBuilder("harness.breaker.open")
                        .ofLongs()
                        .setDescription("1 while a circuit breaker is not closed")
                        .buildWithCallback(gauge -> breakers.forEach((name, open) ->
                                gauge.record(open.getAsBoolean() ? 1 : 0, Attributes.of(Conventions.BREAKER, name)))));
    }

    private static DoubleHistogram seconds(Meter meter, String name, String description) {
        return meter.histogramBuilder(name)
                .setUnit("s")
                .setDescription(description)
                .setExplicitBucketBoundariesAdvice(SECONDS)
                .build();
    }

    /** {@code activeMillis} is null unless the run has completed or failed. */
    public void run(String flow, String status, @Nullable Long activeMillis) {
        Attributes attributes = Attributes.of(Conventions.FLOW_NAME, flow, Conventions.OUTCOME, status);
        runs.add(1, attributes);
        if (activeMillis != null) {
            runDuration.record(activeMillis / 1e3, attributes);
        }
    }

    public void skill(String name, String outcome, long nanos) {
        skillDuration.record(nanos / 1e9, Attributes.of(Conventions.TOOL_NAME, name, Conventions.OUTCOME, outcome));
    }

    public void modelFailed(String provider, String model, String error, long nanos) {
        modelDuration.record(
                nanos / 1e9,
                model(provider, model).toBuilder().put(Conventions.ERROR, error).build());
    }

    public void modelAnswered(String provider, String model, long nanos) {
        modelDuration.record(nanos / 1e9, model(provider, model));
    }

    public void tokens(String provider, String model, long input, long output) {
        tokens.record(
                input,
                model(provider, model).toBuilder()
                        .put(Conventions.TOKEN_TYPE, "input")
                        .build());
        tokens.record(
                output,
                model(provider, model).toBuilder()
                        .put(Conventions.TOKEN_TYPE, "output")
                        .build());
    }

    public void cost(String flow, double amount) {
        if (amount > 0) {
            cost.add(amount, Attributes.of(Conventions.FLOW_NAME, flow));
        }
    }

    public void fallback(String servedBy) {
        fallbacks.add(1, Attributes.of(Conventions.MODEL, servedBy));
    }

    /** Reports the breaker from now on, in place of any other of that name. */
    public void breaker(String name, BooleanSupplier open) {
        breakers.put(name, open);
    }

    private static Attributes model(String provider, String model) {
        return Attributes.of(
                Conventions.OPERATION, Conventions.CHAT, Conventions.PROVIDER, provider, Conventions.MODEL, model);
    }

    void close() {
        gauges.forEach(ObservableLongGauge::close);
    }
}
