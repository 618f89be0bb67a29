package dev.agentharness.temporal;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.error.HarnessException;
import io.temporal.client.WorkflowClient;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@link HarnessRuntime} whose runs are queued, timed and spread over workers by Temporal. Make one for the
 * application, and close it at the end. The Temporal client stays yours to close.
 */
public final class TemporalHarness implements AutoCloseable {
    private final Wakes wakes;
    private final HarnessRuntime runtime;
    private final WorkerFactory workers;
    private final ScheduledExecutorService timers;
    private volatile boolean closing;

    private TemporalHarness(Builder settings, HarnessRuntime.Builder runtimeSettings) {
        workers = WorkerFactory.newInstance(settings.client);
        wakes = new Wakes(settings.client, settings.queue, settings.heartbeatTimeout);
        runtime = runtimeSettings.scheduledBy(wakes::wakeSoon).build();
        // Two threads, so that a sweep which waits for the store holds up no heartbeat.
        timers = Executors.newScheduledThreadPool(2, Wakes.daemons("harness-temporal-timer"));
    }

    /** Every process of a fleet gives the same task queue, and uses the same store. */
    public static Builder builder(WorkflowClient client, String taskQueue) {
        return new Builder(client, taskQueue);
    }

    private void work(Builder settings) {
        Worker runs = workers.newWorker(settings.queue, settings.workerOptions);
        runs.registerWorkflowImplementationTypes(RunWorkflow.Loop.class, SweepWorkflow.Once.class);
        runs.registerActivitiesImplementations(new Turns(runtime.schedule(), wakes, timers));
        // A queue of its own, so that a cancel does not wait behind the runs that it is meant to stop.
        workers.newWorker(Control.queue(settings.queue))
                .registerActivitiesImplementations(
                        new Control(runtime, Map.copyOf(settings.starters), settings.answers));
        workers.start();
        Duration interval = settings.sweepInterval;
        var unused = timers.scheduleWithFixedDelay(
                () -> {
                    if (!closing) {
                        wakes.sweepIfOverdue(runtime.schedule(), Instant.now().minus(interval));
                    }
                },
                0,
                interval.toMillis(),
                TimeUnit.MILLISECONDS);
    }

    /** Start, follow, answer and cancel runs through this, as through any runtime. */
    public HarnessRuntime runtime() {
        return runtime;
    }

    /** Takes no more work, lets started writes finish, and leaves its runs to the other workers. */
    @Override
    public void close() {
        closing = true;
        workers.shutdown();
        runtime.close();
        workers.awaitTermination(Wakes.CLOSING_SECONDS, TimeUnit.SECONDS);
        timers.shutdownNow();
        wakes.close();
    }

    /** Settings for one process of a fleet. */
    public static final class Builder {
        private final WorkflowClient client;
        private final String queue;
        private final Map<String, BiConsumer<HarnessRuntime, RunId>> starters = new HashMap<>();
        private @Nullable BiFunction<PendingRequest, String, ?> answers;
        // Our workflows never block, but loading classes on a cold, busy worker can outlast the default of one second.
        private WorkerOptions workerOptions = WorkerOptions.newBuilder()
                .setDefaultDeadlockDetectionTimeout(10_000)
                .build();
        private Duration heartbeatTimeout = Duration.ofSeconds(30);
        private Duration sweepInterval = Duration.ofSeconds(5);

        private Builder(WorkflowClient client, String queue) {
            if (queue.isBlank()) {
                throw new IllegalArgumentException("The task queue needs a name.");
            }
            this.client = client;
            this.queue = queue;
        }

        /** Lets {@link WorkflowRun#start} start this flow. The worker looks the input up, so Temporal never sees it. */
        public <I> Builder inputs(Flow<I, ?> flow, Function<RunId, I> lookUp) {
            return inputs(flow, lookUp, run -> Caller.of(run.tenant(), ""));
        }

        /** As {@link #inputs(Flow, Function)}, for runs that act for a user with roles. The caller must be of the run's tenant. */
        public <I> Builder inputs(Flow<I, ?> flow, Function<RunId, I> lookUp, Function<RunId, Caller> callers) {
            starters.put(flow.name(), (runtime, run) -> {
                Caller caller = callers.apply(run);
                if (!caller.tenant().equals(run.tenant())) {
                    throw new HarnessException(
                            "WRONG_TENANT", "The caller of run \"" + run.id() + "\" is not of its tenant.");
                }
                runtime.start(flow, lookUp.apply(run), RunOptions.id(run.id()).caller(caller));
            });
            return this;
        }

        /** Turns a question, and the reference given to {@link WorkflowRun#answer}, into the answer. */
        public Builder answers(BiFunction<PendingRequest, String, ?> lookUp) {
            answers = lookUp;
            return this;
        }

        /** Its activity slots, 200 by default, are how many runs this worker executes at once. */
        public Builder workerOptions(WorkerOptions value) {
            workerOptions = value;
            return this;
        }

        /** How long a worker may be silent before Temporal offers its runs to others. By default 30 seconds. */
        public Builder heartbeatTimeout(Duration value) {
            heartbeatTimeout = atLeastASecond("The heartbeat timeout", value);
            return this;
        }

        /** How often a worker looks for runs whose wake-up did not reach Temporal. By default every five seconds. */
        public Builder sweepInterval(Duration value) {
            sweepInterval = atLeastASecond("The sweep interval", value);
            return this;
        }

        /** A process that starts, answers and follows runs, and executes none. */
        public TemporalHarness client(HarnessRuntime.Builder runtime) {
            return new TemporalHarness(this, runtime);
        }

        /** A process that also executes runs of the flows that its runtime knows. */
        public TemporalHarness worker(HarnessRuntime.Builder runtime) {
            TemporalHarness harness = client(runtime);
            try {
                harness.work(this);
                return harness;
            } catch (RuntimeException e) {
                harness.close();
                throw e;
            }
        }

        private static Duration atLeastASecond(String what, Duration value) {
            if (value.toSeconds() < 1) {
                throw new IllegalArgumentException(what + " must be at least a second, not " + value);
            }
            return value;
        }
    }
}
