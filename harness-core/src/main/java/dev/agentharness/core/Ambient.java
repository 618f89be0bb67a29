package dev.agentharness.core;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** The thread-locals that follow a run from thread to thread. */
record Ambient(@Nullable Map<String, String> mdc, Context telemetry, List<ContextCarrier.Carried> carried) {
    static Ambient capture(List<ContextCarrier> carriers) {
        return new Ambient(
                MDC.getCopyOfContextMap(),
                Context.current(),
                carriers.stream().map(ContextCarrier::capture).toList());
    }

    static Ambient rebuild(Notes.Start start, List<ContextCarrier> carriers) {
        return new Ambient(
                start.mdc(),
                contextOf(start),
                carriers.stream()
                        .map(carrier -> carrier.rebuild(start.caller()))
                        .toList());
    }

    static Context contextOf(Notes.Start start) {
        return start.trace() == null
                ? Context.root()
                : W3CTraceContextPropagator.getInstance().extract(Context.root(), start.trace(), new Headers());
    }

    /** The current thread's trace position, in a form to store. */
    static @Nullable Map<String, String> currentTrace() {
        if (!Span.current().getSpanContext().isValid()) {
            return null;
        }
        Map<String, String> headers = new HashMap<>();
        W3CTraceContextPropagator.getInstance()
                .inject(Context.current(), headers, (carrier, key, value) -> headers.put(key, value));
        return headers;
    }

    <T> T call(Callable<T> work) throws Exception {
        Map<String, String> before = MDC.getCopyOfContextMap();
        setMdc(mdc);
        try (var unused = telemetry.makeCurrent()) {
            return call(work, 0);
        } finally {
            setMdc(before);
        }
    }

    /** For the library's own work, which needs no carriers. */
    void run(Runnable work) {
        Map<String, String> before = MDC.getCopyOfContextMap();
        setMdc(mdc);
        try {
            work.run();
        } finally {
            setMdc(before);
        }
    }

    private <T> T call(Callable<T> work, int next) throws Exception {
        if (next == carried.size()) {
            return work.call();
        }
        try (var unused = carried.get(next).install()) {
            return call(work, next + 1);
        }
    }

    private static void setMdc(@Nullable Map<String, String> values) {
        if (values == null) {
            MDC.clear();
        } else {
            MDC.setContextMap(values);
        }
    }

    private static final class Headers implements TextMapGetter<Map<String, String>> {
        @Override
        public Iterable<String> keys(Map<String, String> headers) {
            return headers.keySet();
        }

        @Override
        public @Nullable String get(@Nullable Map<String, String> headers, String key) {
            return headers == null ? null : headers.get(key);
        }
    }
}
