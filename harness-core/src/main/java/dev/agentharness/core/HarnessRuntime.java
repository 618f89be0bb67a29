package dev.agentharness.core;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.stats.FigureFilter;
import dev.agentharness.core.stats.Figures;
import dev.agentharness.core.store.RunQuery;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import io.opentelemetry.api.OpenTelemetry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Runs flows so that every step survives a crash. Thread-safe: make one for the application, and close it at the end.
 *
 * <pre>{@code
 * try (HarnessRuntime runtime = HarnessRuntime.open(Path.of("runs.db"))) {
 *   String answer = runtime.run(agent, "I am locked out", RunOptions.id("ticket-42")).output();
 * }
 * }</pre>
 *
 * <p>It carries on, by itself, the stored runs of every flow that it knows: those given to {@link Builder#flows}, and
 * those given to {@code run} or {@code start} since it opened.
 */
public final class HarnessRuntime implements AutoCloseable {
    private final Engine engine;
    private final Dispatcher dispatcher;
    private final Launcher launcher;
    private final Controls controls;
    private final Requests requests;
    private final Shutdown shutdown;

    private HarnessRuntime(Builder settings, RunStore store) {
        engine = new Engine(settings, store);
        dispatcher = new Dispatcher(engine, settings.flows, settings.maxActiveRuns);
        launcher = new Launcher(engine, dispatcher);
        controls = new Controls(engine, dispatcher, launcher);
        requests = new Requests(engine, dispatcher);
        shutdown = new Shutdown(engine, dispatcher, settings.drainTimeout, settings.closeOnShutdown);
        dispatcher.start();
    }

    /** Keeps runs in a SQLite file, which is created if need be. */
    public static HarnessRuntime open(Path file) {
        return builder().store(RunStore.sqlite(file)).build();
    }

    /** Keeps runs on the heap until they are deleted. They do not survive the process. */
    public static HarnessRuntime inMemory() {
        return builder().store(RunStore.inMemory()).build();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Runs the flow under a new id. */
    public <I, O> RunResult<O> run(Flow<I, O> flow, I input) {
        return run(flow, input, RunOptions.defaults());
    }

    /**
     * Runs the flow and blocks as {@link RunHandle#result()} does. If the id is known, this returns the stored result,
     * joins the live run, or resumes the dead one. A flow that throws gives a {@code FAILED} result, not an exception.
     *
     * @throws HarnessException if the input is invalid, or the id belongs to another flow or input
     * @throws StoreException if the store fails; nothing acknowledged is lost, and the same call carries on later
     */
    public <I, O> RunResult<O> run(Flow<I, O> flow, I input, RunOptions options) {
        return engine.whileOpen(() -> launcher.run(flow, input, options));
    }

    public <I, O> RunHandle<O> start(Flow<I, O> flow, I input) {
        return start(flow, input, RunOptions.defaults());
    }

    /** As {@link #run(Flow, Object, RunOptions)}, but returns as soon as the run is stored. */
    public <I, O> RunHandle<O> start(Flow<I, O> flow, I input, RunOptions options) {
        Launcher.Started started = engine.whileOpen(() -> launcher.start(flow, input, options));
        return new RunHandle<>(controls, started.run(), flow.outputType(), started.first());
    }

    /** The run with this id in the default tenant. Throws if there is none. */
    public RunHandle<JsonNode> handle(String id) {
        return handle("", id);
    }

    public RunHandle<JsonNode> handle(String tenant, String id) {
        return find(tenant, id)
                .orElseThrow(() -> new HarnessException(
                        "RUN_NOT_FOUND",
                        "There is no run \"" + id + "\""
                                + (tenant.isEmpty() ? "." : " in the tenant \"" + tenant + "\".")));
    }

    public Optional<RunHandle<JsonNode>> find(String tenant, String id) {
        Names.check("A run id", id);
        return engine.whileOpen(() -> engine.store.find(tenant, id).or(() -> {
                    dispatcher.storeNow(tenant, id);
                    return engine.store.find(tenant, id);
                }))
                .map(run -> new RunHandle<>(controls, run, JsonType.of(JsonNode.class), null));
    }

    /** See {@link RunHandle#resume(RunOptions)}. The options' caller gives the tenant. */
    public RunHandle<JsonNode> resume(String id, RunOptions options) {
        return handle(options.caller.tenant(), id).resume(options);
    }

    /** As {@link Builder#flows}, for flows that are ready only after the runtime is built. */
    public void register(Flow<?, ?>... flows) {
        engine.whileOpen(() -> {
            Stream.of(flows).forEach(dispatcher::register);
            return this;
        });
    }

    /** The flows that this runtime knows, by name. */
    public List<Flow<?, ?>> flows() {
        return dispatcher.flows();
    }

    /** For the scheduler that was given to {@link Builder#scheduledBy}. */
    public Schedule schedule() {
        return new Schedule(engine, dispatcher);
    }

    /** Runs, newest first. */
    public Page<RunInfo> list(RunFilter filter) {
        RunQuery query = filter.nextRuns();
        List<StoredRun> runs = engine.whileOpen(() -> engine.store.list(query));
        return new Page<>(
                runs.stream().map(RunInfo::of).toList(),
                runs.stream().skip(query.limit() - 1L).findFirst().map(StoredRun::uid));
    }

    /** Open questions and unknown outcomes of the matching runs, oldest run first. */
    public Page<PendingRequest> pending(RunFilter filter) {
        return engine.whileOpen(() -> requests.pending(filter));
    }

    /**
     * Answers a question, from any process. The first answer wins.
     *
     * @param answer a value of the type that was asked for, or anything with the same JSON
     * @param by who answered, for the journal
     * @throws InvalidValueException if it does not fit the request's schema; the request stays open
     * @throws HarnessException with the code {@code REQUEST_CLOSED} if it comes too late
     */
    public void answer(String requestId, Object answer, String by) {
        engine.whileOpen(() -> {
            requests.answer(requestId, answer, by);
            return this;
        });
    }

    /** Says what became of a write whose outcome is unknown. Otherwise as {@link #answer}. */
    public void resolve(String requestId, Resolution resolution, String by) {
        engine.whileOpen(() -> {
            requests.resolve(requestId, resolution, by);
            return this;
        });
    }

    /** Success, latency and cost by skill, model and flow. A run's work is counted when it next ends or waits. */
    public Figures figures(FigureFilter filter) {
        return engine.whileOpen(() -> new Figures(engine.store.figures(filter)));
    }

    /** A conversation's finished turns. They outlive their runs. */
    public List<Conversation.Turn> conversation(String tenant, String id) {
        return engine.whileOpen(() -> RunConversation.read(engine.store, tenant, id));
    }

    /**
     * Forgets a conversation's turns, and cancels one that has failed. Its runs hold the same text until they are deleted too.
     *
     * @throws HarnessException with the code {@code CONVERSATION_BUSY} if a turn is running, waiting or paused
     */
    public void deleteConversation(String tenant, String id) {
        engine.whileOpen(() -> {
            controls.deleteConversation(tenant, id);
            return this;
        });
    }

    /** Deletes the runs that completed or were cancelled at least {@code age} ago, and returns how many. */
    public long deleteFinished(Duration age) {
        return engine.whileOpen(() -> controls.deleteFinished(age));
    }

    /**
     * Interrupts reads, lets started writes finish, releases every run to the next runtime, and closes the store. No run
     * fails because of it.
     */
    @Override
    public void close() {
        shutdown.run();
    }

    /** Settings for a runtime. A store is required. */
    public static final class Builder {
        private @Nullable RunStore store;
        final Map<String, Flow<?, ?>> flows = new HashMap<>();
        final List<ContextCarrier> carriers = new ArrayList<>();
        final List<StepInterceptor> interceptors = new ArrayList<>();
        RunClock clock = RunClock.system();
        Limits limits = Limits.defaults();
        Bounds bounds = Bounds.defaults();
        int maxActiveRuns = Threads.defaultMaxActiveRuns();
        Duration pollInterval = Duration.ofMillis(250);
        Duration drainTimeout = Duration.ofSeconds(25);
        boolean closeOnShutdown;
        boolean replayOnly;

        @Nullable
        OpenTelemetry telemetry;

        boolean captureContent;

        @Nullable
        Consumer<String> scheduler;

        private Builder() {}

        /** The runtime closes the store when it closes. */
        public Builder store(RunStore value) {
            store = value;
            return this;
        }

        /** Flows whose stored runs are carried on from the start. */
        public Builder flows(Flow<?, ?>... values) {
            for (Flow<?, ?> flow : values) {
                Dispatcher.addByName(flows, flow);
            }
            return this;
        }

        /** For runs that are started without bounds of their own. */
        public Builder bounds(Bounds value) {
            bounds = value;
            return this;
        }

        public Builder limits(Limits value) {
            limits = value;
            return this;
        }

        /** Runs beyond this many wait in the store. By default 10,000 with virtual threads, else 1,000. */
        public Builder maxActiveRuns(int value) {
            if (value < 1) {
                throw new IllegalArgumentException("maxActiveRuns must be at least 1, not " + value);
            }
            maxActiveRuns = value;
            return this;
        }

        /** How soon due timers, dead owners and other processes' doings are noticed. By default 250 ms. */
        public Builder pollInterval(Duration value) {
            if (value.toMillis() < 1) {
                throw new IllegalArgumentException("The poll interval must be at least 1 ms, not " + value);
            }
            pollInterval = value;
            return this;
        }

        /** How long {@code close()} waits for started writes. By default 25 seconds. */
        public Builder drainTimeout(Duration value) {
            drainTimeout = value;
            return this;
        }

        /** Closes the runtime when the JVM shuts down, as on SIGTERM. */
        public Builder closeOnShutdown() {
            closeOnShutdown = true;
            return this;
        }

        /**
         * For tools that check a copy of a run: a branch replays what is recorded and then waits for good. No step is
         * executed, though the flow's own code between steps is.
         */
        public Builder replayOnly() {
            replayOnly = true;
            return this;
        }

        /**
         * Leaves it to an outside scheduler when and where runs execute. The runtime then stores new runs and executes
         * only what {@link Schedule#advance} asks for.
         *
         * @param wake told the key of a run that may have become due. It must neither block nor throw
         */
        public Builder scheduledBy(Consumer<String> wake) {
            scheduler = wake;
            return this;
        }

        /** Where spans and metrics go. By default to the global instance, if one is set when the runtime is built. */
        public Builder telemetry(OpenTelemetry value) {
            telemetry = value;
            return this;
        }

        /** Puts summaries of prompts, arguments and results into spans, and into a log line for each step. */
        public Builder captureContent() {
            captureContent = true;
            return this;
        }

        public Builder clock(RunClock value) {
            clock = value;
            return this;
        }

        public Builder carry(ContextCarrier carrier) {
            carriers.add(carrier);
            return this;
        }

        /** The first one added is the outermost. */
        public Builder intercept(StepInterceptor interceptor) {
            interceptors.add(interceptor);
            return this;
        }

        public HarnessRuntime build() {
            if (store == null) {
                throw new IllegalStateException(
                        "Choose a store: RunStore.sqlite(file), RunStore.postgres(pool) or RunStore.inMemory().");
            }
            try {
                return new HarnessRuntime(this, store);
            } catch (RuntimeException e) {
                store.close();
                throw e;
            }
        }
    }
}
