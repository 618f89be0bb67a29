package dev.agentharness.core;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.journal.Committer;
import dev.agentharness.core.journal.Watchers;
import dev.agentharness.core.store.Mail;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.telemetry.Telemetry;
import io.opentelemetry.api.GlobalOpenTelemetry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The settings and services that all the runs of one runtime share. */
final class Engine {
    final RunStore store;
    final RunClock clock;
    final Limits limits;
    final Bounds bounds;
    final Duration poll;
    final List<ContextCarrier> carriers;
    final List<StepInterceptor> interceptors;
    final boolean replayOnly;
    final @Nullable Consumer<String> scheduler;
    final String owner;
    final Executor executor = Threads.forRuns();
    final Watchers watchers = new Watchers();
    final Uids uids = new Uids();
    final Committer committer;
    final Telemetry telemetry;

    /** Work that needs the store open. */
    final Tally<Engine> users = new Tally<>();

    /** Attempts at writes that are executing now, by idempotency key. */
    final Tally<String> writing = new Tally<>();

    volatile boolean closing;

    /** Told the uid of a run whose inbox has grown. */
    volatile Consumer<String> mailPosted = uid -> {};

    final Alarms alarms = new Alarms(() -> closing);

    Engine(HarnessRuntime.Builder settings, RunStore store) {
        this.store = store;
        this.clock = settings.clock;
        this.limits = settings.limits;
        this.bounds = settings.bounds;
        this.poll = settings.pollInterval;
        this.carriers = List.copyOf(settings.carriers);
        this.interceptors = List.copyOf(settings.interceptors);
        this.replayOnly = settings.replayOnly;
        this.scheduler = settings.scheduler;
        this.owner = store.register();
        this.telemetry = Telemetry.of(
                settings.telemetry != null ? settings.telemetry : GlobalOpenTelemetry.getOrNoop(),
                settings.captureContent,
                () -> store.count(RunStatus.WAITING.name()));
        this.committer = new Committer(store, watchers, Threads.platform("harness-commit"));
    }

    /** Runs a call from the user, which {@code close()} either waits for or has already made impossible. */
    <T> T whileOpen(Supplier<T> work) {
        users.add(this);
        try {
            if (closing) {
                throw new HarnessException("CLOSED", "The runtime is closed.");
            }
            return work.get();
        } finally {
            users.remove(this);
        }
    }

    /** Starts work that keeps the store open until it ends. */
    void spawn(Runnable work) {
        users.add(this);
        try {
            executor.execute(() -> {
                try {
                    work.run();
                } finally {
                    users.remove(this);
                }
            });
        } catch (RuntimeException | Error noThread) {
            users.remove(this);
            throw noThread;
        }
    }

    boolean post(String uid, Notes.Message message, @Nullable String closes, boolean onlyIfOpen) {
        return store.post(new Mail(uid, Notes.write(message), clock.millis(), closes, onlyIfOpen));
    }
}
