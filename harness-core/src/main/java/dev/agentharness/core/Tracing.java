package dev.agentharness.core;

import dev.agentharness.core.stats.Figures;
import dev.agentharness.core.store.StoredRun;
import dev.agentharness.core.telemetry.Activity;
import dev.agentharness.core.telemetry.Conventions;
import dev.agentharness.core.telemetry.Telemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.context.Context;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Turns what one execution does into spans, metrics and log context. What is replayed never gets here. */
record Tracing(Telemetry telemetry, StoredRun run, Notes.Start start) {
    private static final String OK = "ok";

    /** The trace position to store with a new run: its caller's, or else that of a root span made for it. */
    static @Nullable Map<String, String> anchor(Telemetry telemetry, String flow, String id) {
        if (!telemetry.isOn() || Span.current().getSpanContext().isValid()) {
            return Ambient.currentTrace();
        }
        try (Activity root = telemetry.start("run", flow)) {
            root.set(Conventions.RUN, id);
            return Ambient.currentTrace();
        }
    }

    /** One pass through the run's flow, in the run's own trace whoever carries it on. */
    <T> T pass(Callable<T> flow) throws Exception {
        SpanContext caller = Span.current().getSpanContext();
        Context own = start.trace() == null || !telemetry.isOn()
                ? Context.current()
                : Context.current().with(Span.fromContext(Ambient.contextOf(start)));
        SpanContext trace = Span.fromContext(own).getSpanContext();
        LogIds outer = LogIds.enter(run, trace);
        try (var unused = own.makeCurrent()) {
            return scope("", "flow:" + run.flow(), () -> {
                if (telemetry.isOn() && caller.isValid() && !caller.getTraceId().equals(trace.getTraceId())) {
                    Span.current().addLink(caller);
                }
                Activity.current().set(Conventions.CONVERSATION, start.conversation());
                return flow.call();
            });
        } finally {
            outer.install();
        }
    }

    /** One pass through a scope that has no result yet. */
    <T> T scope(String path, String label, Callable<T> code) throws Exception {
        if (!telemetry.isOn()) {
            return code.call();
        }
        Activity activity = start(path, label);
        try {
            T value = code.call();
            activity.set(Conventions.OUTCOME, OK);
            return value;
        } catch (Signal signal) {
            activity.set(Conventions.OUTCOME, signal.isStop() ? "stopped" : "waiting");
            throw signal;
        } catch (Throwable thrown) {
            activity.failed(Failure.of(thrown, path).code());
            throw thrown;
        } finally {
            activity.close();
        }
    }

    Activity start(String path, String label) {
        if (!telemetry.isOn()) {
            return telemetry.start("", "");
        }
        String[] words = label.split(":", 2);
        String subject = words.length > 1 ? words[1] : "";
        String name = path.substring(path.lastIndexOf('/') + 1);
        Activity activity = switch (words[0]) {
            case "flow" -> telemetry.start(Conventions.WORKFLOW, subject);
            case Figures.SKILL -> telemetry.start(Conventions.TOOL, subject);
            case Figures.MODEL -> telemetry.start("turn", "");
            case StateFlow.LABEL, Step.PLAIN -> telemetry.start(label, name.replaceFirst("[#-]\\d+$", ""));
            default -> telemetry.start(words[0], subject);
        };
        return activity.set(Conventions.RUN, run.id()).set(Conventions.PATH, path);
    }

    /** A step has its result. */
    void settled(Activity activity, String path, String label, @Nullable Failure failure, Spend spend, long nanos) {
        if (!telemetry.isOn()) {
            return;
        }
        String outcome = failure == null ? OK : failure.code();
        activity.set(Conventions.OUTCOME, outcome);
        if (failure != null) {
            activity.failed(outcome);
        }
        if (label.startsWith(Figures.SKILL + ":")) {
            // A model may make up any number of names.
            telemetry
                    .metrics()
                    .skill(
                            outcome.equals("UNKNOWN_SKILL") ? "" : label.substring(label.indexOf(':') + 1),
                            outcome,
                            nanos);
        }
        telemetry.metrics().cost(run.flow(), spend.pricedCost().doubleValue());
        activity.log(path, label, outcome, nanos / Notes.NANOS_NOTED);
    }

    /** The run has been given up, and the store has that. */
    void released(RunStatus status, long activeMillis) {
        if (telemetry.isOn() && status != RunStatus.RUNNING) {
            telemetry
                    .metrics()
                    .run(
                            run.flow(),
                            status.name().toLowerCase(Locale.ROOT),
                            status == RunStatus.COMPLETED || status == RunStatus.FAILED ? activeMillis : null);
        }
    }

    /** For a line that the library writes about the run when its flow is not executing. */
    void logging(Runnable line) {
        logging(run, Span.fromContext(Ambient.contextOf(start)).getSpanContext(), line);
    }

    /** For a run whose trace is not known, because its journal could not be read. */
    static void logging(StoredRun run, Runnable line) {
        logging(run, SpanContext.getInvalid(), line);
    }

    private static void logging(StoredRun run, SpanContext trace, Runnable line) {
        LogIds outer = LogIds.enter(run, trace);
        try {
            line.run();
        } finally {
            outer.install();
        }
    }

    /** What slf4j's MDC says about the current thread's run. */
    private record LogIds(@Nullable String run, @Nullable String trace) {
        /** Returns the ids to put back. */
        static LogIds enter(StoredRun run, SpanContext trace) {
            LogIds outer = new LogIds(MDC.get(Conventions.LOG_RUN), MDC.get(Conventions.LOG_TRACE));
            new LogIds(run.id(), trace.isValid() ? trace.getTraceId() : outer.trace).install();
            return outer;
        }

        void install() {
            set(Conventions.LOG_RUN, run);
            set(Conventions.LOG_TRACE, trace);
        }

        private static void set(String key, @Nullable String value) {
            if (value == null) {
                MDC.remove(key);
            } else {
                MDC.put(key, value);
            }
        }
    }
}
