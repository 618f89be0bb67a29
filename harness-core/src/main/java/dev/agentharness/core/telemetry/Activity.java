package dev.agentharness.core.telemetry;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextKey;
import io.opentelemetry.context.Scope;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A span in progress, and for a step the summaries that go in its log line. Close it on the thread that started it. */
public final class Activity implements AutoCloseable {
    /** What a step was about. It is evaluated and shown only if content is captured. */
    public enum Content {
        PROMPT,
        ARGUMENTS,
        RESULT
    }

    static final Activity NONE = new Activity(null, null, "", "");

    private static final Logger steps = LoggerFactory.getLogger("dev.agentharness.steps");
    private static final ContextKey<Activity> KEY = ContextKey.named("dev.agentharness.activity");
    private static final int LONGEST_SUMMARY = 500;

    final @Nullable Telemetry telemetry;
    private final @Nullable Tracer tracer;
    private final String operation;
    private final String subject;
    private final Context around = Context.current();
    private final Instant began = Instant.now();
    private final Map<Content, String> content = new ConcurrentSkipListMap<>();
    private @Nullable Scope scope;
    private @Nullable Span span;
    private boolean eager;

    Activity(@Nullable Telemetry telemetry, @Nullable Tracer tracer, String operation, String subject) {
        this.telemetry = telemetry;
        this.tracer = tracer;
        this.operation = operation;
        this.subject = subject;
    }

    /** The innermost one of this thread. Outside a run, or with telemetry off, it is one that does nothing. */
    public static Activity current() {
        return requireNonNullElse(Context.current().get(KEY), NONE);
    }

    @SuppressWarnings("MustBeClosedChecker") // In close().
    Activity begin(boolean now) {
        eager = now;
        scope = (now ? around.with(span()) : around).with(KEY, this).makeCurrent();
        return this;
    }

    private synchronized Span span() {
        if (span == null) {
            Activity outer = around.get(KEY);
            SpanBuilder builder = requireNonNull(tracer)
                    .spanBuilder((operation + " " + subject).strip())
                    .setParent(outer == null || outer.eager ? around : around.with(outer.span()))
                    .setSpanKind(operation.equals(Conventions.CHAT) ? SpanKind.CLIENT : SpanKind.INTERNAL);
            if (!eager) {
                builder.setStartTimestamp(began);
            }
            AttributeKey<String> named = Conventions.SUBJECTS.get(operation);
            span = (named == null
                            ? builder
                            : builder.setAttribute(Conventions.OPERATION, operation)
                                    .setAttribute(named, subject))
                    .startSpan();
        }
        return span;
    }

    public <T> Activity set(AttributeKey<T> key, @Nullable T value) {
        if (tracer != null && value != null) {
            span().setAttribute(key, value);
        }
        return this;
    }

    /** By its code alone, since a message may quote a prompt or a result. */
    public void failed(String code) {
        if (tracer != null) {
            span().setAttribute(Conventions.ERROR, code).setStatus(StatusCode.ERROR);
        }
    }

    public void content(Content kind, Supplier<String> text) {
        if (telemetry != null && telemetry.capturesContent) {
            String whole;
            try {
                whole = text.get();
            } catch (HarnessException unwritable) {
                whole = "(" + unwritable.code() + ")";
            }
            String summary = whole.length() > LONGEST_SUMMARY ? whole.substring(0, LONGEST_SUMMARY) + "..." : whole;
            content.put(kind, summary);
            span().setAttribute("harness." + kind.name().toLowerCase(Locale.ROOT), summary);
        }
    }

    /** Writes the step's line, if content is captured, as one JSON object. */
    public void log(String path, String label, String outcome, long millis) {
        if (telemetry != null && telemetry.capturesContent) {
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put("step", path);
            fields.put("label", label);
            fields.put("outcome", outcome);
            fields.put("millis", millis);
            content.forEach((kind, summary) -> fields.put(kind.name().toLowerCase(Locale.ROOT), summary));
            steps.info("{}", Json.tree(fields));
        }
    }

    @Override
    public void close() {
        if (scope != null) {
            scope.close();
            synchronized (this) {
                if (span != null) {
                    span.end();
                }
            }
        }
    }
}
