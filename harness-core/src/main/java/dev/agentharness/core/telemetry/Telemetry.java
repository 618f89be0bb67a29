package dev.agentharness.core.telemetry;

import static java.util.Objects.requireNonNull;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Tracer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One runtime's telemetry. With no SDK and no content capture it is {@linkplain #isOn() off}, and makes nothing. */
public final class Telemetry implements AutoCloseable {
    private static final String SCOPE = "dev.agentharness";
    private static final Telemetry OFF = new Telemetry(null, null, false);

    final boolean capturesContent;
    private final @Nullable Tracer tracer;
    private final @Nullable Metrics metrics;

    private Telemetry(@Nullable Tracer tracer, @Nullable Metrics metrics, boolean capturesContent) {
        this.tracer = tracer;
        this.metrics = metrics;
        this.capturesContent = capturesContent;
    }

    public static Telemetry of(OpenTelemetry sdk, boolean capturesContent, LongSupplier waitingRuns) {
        return sdk == OpenTelemetry.noop() && !capturesContent
                ? OFF
                : new Telemetry(sdk.getTracer(SCOPE), new Metrics(sdk.getMeter(SCOPE), waitingRuns), capturesContent);
    }

    /** That of the run that this thread works for. It is off outside a run. */
    public static Telemetry current() {
        Activity activity = Activity.current();
        return activity.telemetry == null ? OFF : activity.telemetry;
    }

    public boolean isOn() {
        return tracer != null;
    }

    /** Call only if it is on. */
    public Metrics metrics() {
        return requireNonNull(metrics);
    }

    /** Starts a span named "operation subject", which is current until it is closed. */
    public Activity start(String operation, String subject) {
        return tracer == null ? Activity.NONE : new Activity(this, tracer, operation, subject).begin(true);
    }

    /** As {@link #start}, for code that is replayed: its span exists only if something inside it is executed. */
    public Activity phase(String operation, String subject) {
        return tracer == null ? Activity.NONE : new Activity(this, tracer, operation, subject).begin(false);
    }

    @Override
    public void close() {
        if (metrics != null) {
            metrics.close();
        }
    }
}
