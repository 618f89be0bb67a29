package dev.agentharness.core;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.stats.FigureFilter;
import dev.agentharness.core.stats.Figures;
import dev.agentharness.core.stats.Mark;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One execution of a step's body, through the runtime's interceptors. */
final class Attempt implements StepContext {
    private static final Logger log = LoggerFactory.getLogger(Attempt.class);

    /** A value, or else what was thrown. */
    record Outcome<T>(@Nullable T value, @Nullable Throwable thrown) {}

    private final Leaf<?> leaf;
    private final Execution execution;
    private final Effect effect;
    private final String label;

    // Guarded by this.
    private final List<Runnable> onCancel = new ArrayList<>(0);
    private @Nullable Thread thread;
    private boolean aborted;
    private boolean over;

    private volatile boolean emitted;
    private volatile boolean timedOut;

    Attempt(Leaf<?> leaf, Effect effect, String label) {
        this.leaf = leaf;
        this.execution = leaf.scope.execution;
        this.effect = effect;
        this.label = label;
    }

    /**
     * Runs the body, on another thread only if there is a timeout to enforce.
     *
     * @param late told the outcome if it comes after the timeout
     * @return null if the time ran out
     */
    <T> @Nullable Outcome<T> run(Step.Body<T> body, @Nullable Duration timeout, Consumer<Outcome<T>> late) {
        if (timeout == null) {
            return runHere(body);
        }
        CompletableFuture<Outcome<T>> done = new CompletableFuture<>();
        Ambient ambient = Ambient.capture(execution.engine.carriers);
        Runnable task = () -> {
            Outcome<T> outcome = runWith(ambient, body);
            if (!done.complete(outcome)) {
                ambient.run(() -> late.accept(outcome));
            }
        };
        if (effect == Effect.READ_ONLY) {
            execution.engine.executor.execute(task);
        } else {
            execution.engine.spawn(task);
        }
        long deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(timeout);
        while (true) {
            try {
                return done.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                execution.noticeInterrupt(e);
            } catch (TimeoutException | ExecutionException e) {
                timedOut = true;
                return done.cancel(false) ? null : done.join();
            }
        }
    }

    /** The interceptors need the caller's context as much as the body does. */
    private <T> Outcome<T> runWith(Ambient ambient, Step.Body<T> body) {
        try {
            return ambient.call(() -> runHere(body));
        } catch (Throwable carrierFailed) {
            return new Outcome<>(null, carrierFailed);
        }
    }

    @SuppressWarnings("unchecked") // An interceptor that returns another type fails when the result is encoded.
    private <T> Outcome<T> runHere(Step.Body<T> body) {
        boolean read = effect == Effect.READ_ONLY;
        synchronized (this) {
            thread = Thread.currentThread();
        }
        Outcome<T> outcome;
        try {
            if (read) {
                execution.beginRead(this);
            }
            outcome = new Outcome<>(isAborted() ? null : (T) intercept(body, 0), null);
        } catch (Throwable thrown) {
            outcome = new Outcome<>(null, thrown);
        }
        if (read) {
            execution.endRead(this);
        }
        synchronized (this) {
            over = true;
            if (aborted) {
                // The interrupt was ours. A body that swallowed it may have returned half a result.
                Thread.interrupted();
                return new Outcome<>(null, new CancellationException("The step was cancelled."));
            }
        }
        if (outcome.thrown() != null) {
            execution.noticeInterrupt(outcome.thrown());
        }
        return outcome;
    }

    private @Nullable Object intercept(Step.Body<?> body, int next) throws Exception {
        List<StepInterceptor> interceptors = execution.engine.interceptors;
        return next == interceptors.size()
                ? body.run(this)
                : interceptors.get(next).around(this, () -> intercept(body, next + 1));
    }

    private synchronized boolean isAborted() {
        return aborted;
    }

    void abort() {
        List<Runnable> actions;
        synchronized (this) {
            if (aborted || over) {
                return;
            }
            aborted = true;
            actions = List.copyOf(onCancel);
            if (thread != null) {
                thread.interrupt();
            }
        }
        for (Runnable action : actions) {
            try {
                action.run();
            } catch (RuntimeException e) {
                log.warn("An onCancel action of step {} threw", path(), e);
            }
        }
    }

    @Override
    public void onCancel(Runnable action) {
        synchronized (this) {
            if (!aborted) {
                onCancel.add(action);
                return;
            }
        }
        action.run();
    }

    @Override
    public boolean isCancelled() {
        return timedOut || isAborted() || execution.isGivenUp();
    }

    @Override
    public void emit(String text) {
        synchronized (this) {
            if (aborted || over) {
                return;
            }
        }
        emitted = true;
        stream(EventType.TEXT_DELTA, text);
    }

    @Override
    public void resetText() {
        if (emitted) {
            emitted = false;
            stream(EventType.TEXT_RESET, "");
        }
    }

    private void stream(EventType type, String text) {
        execution.engine.watchers.streamed(
                execution.run.uid(),
                () -> new RunEvent(
                        execution.journal.last(),
                        type,
                        path(),
                        label,
                        execution.engine.clock.instant(),
                        null,
                        Notes.write(text),
                        null));
    }

    @Override
    public void report(Spend spend) {
        leaf.report(spend);
    }

    @Override
    public String idempotencyKey() {
        return leaf.key();
    }

    @Override
    public Effect effect() {
        return effect;
    }

    @Override
    public String label() {
        return label;
    }

    @Override
    public Bounds bounds() {
        return execution.meter.bounds;
    }

    @Override
    public Limits limits() {
        return execution.engine.limits;
    }

    @Override
    public String runId() {
        return leaf.scope.runId();
    }

    @Override
    public Caller caller() {
        return leaf.scope.caller();
    }

    @Override
    public Optional<String> option(String name) {
        return leaf.scope.option(name);
    }

    @Override
    public String path() {
        return leaf.node.path;
    }

    @Override
    public void mark(Mark mark) {
        leaf.mark(mark);
    }

    @Override
    public Figures figures(Duration period) {
        return new Figures(execution.engine.store.figures(
                FigureFilter.since(execution.engine.clock.instant().minus(period))
                        .withTenant(execution.run.tenant())));
    }
}
