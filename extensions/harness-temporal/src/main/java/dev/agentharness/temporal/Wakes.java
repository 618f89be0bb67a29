package dev.agentharness.temporal;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.agentharness.core.Schedule;
import io.temporal.api.enums.v1.WorkflowIdConflictPolicy;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells Temporal that runs are due. The store has that on record, so what is lost here is found by a sweep. */
final class Wakes implements AutoCloseable {
    static final int CLOSING_SECONDS = 5;

    private static final Logger log = LoggerFactory.getLogger(Wakes.class);
    private static final int SENDERS = 8;
    private static final int MOST_UNSENT = 100_000;

    private final WorkflowClient client;
    private final String queue;
    private final long heartbeatMillis;
    private final Set<String> unsent = ConcurrentHashMap.newKeySet();
    private final ExecutorService senders = new ThreadPoolExecutor(
            SENDERS,
            SENDERS,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            daemons("harness-temporal-wake"),
            new ThreadPoolExecutor.DiscardPolicy());

    Wakes(WorkflowClient client, String queue, Duration heartbeatTimeout) {
        this.client = client;
        this.queue = queue;
        this.heartbeatMillis = heartbeatTimeout.toMillis();
    }

    static ThreadFactory daemons(String name) {
        return new ThreadFactoryBuilder()
                .setNameFormat(name + "-%d")
                .setDaemon(true)
                .build();
    }

    /** Returns at once, so that runs can be started and answered while Temporal is down. */
    void wakeSoon(String key) {
        if (unsent.size() < MOST_UNSENT && unsent.add(key)) {
            senders.execute(() -> {
                unsent.remove(key);
                quietly(() -> client.newUntypedWorkflowStub(
                                "HarnessRun", options(key).build())
                        .signalWithStart("wake", new Object[0], new Object[] {key, heartbeatMillis}));
            });
        }
    }

    void sweepIfOverdue(Schedule schedule, Instant dueBy) {
        WorkflowOptions oneAtATime = options("sweep")
                .setWorkflowIdConflictPolicy(WorkflowIdConflictPolicy.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING)
                .build();
        quietly(() -> {
            if (!schedule.dueBy(dueBy, 1).isEmpty()) {
                client.newUntypedWorkflowStub("HarnessSweep", oneAtATime).start(dueBy.toEpochMilli(), heartbeatMillis);
            }
        });
    }

    /** The queue is part of the id, so that a fleet which lacks a flow cannot keep its runs from one that has it. */
    private WorkflowOptions.Builder options(String name) {
        return WorkflowOptions.newBuilder().setTaskQueue(queue).setWorkflowId(queue + "/" + name);
    }

    private static void quietly(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException e) {
            log.warn(
                    "Could not wake due runs, which are left to a later sweep: {}",
                    Throwables.getRootCause(e).toString());
        }
    }

    @Override
    public void close() {
        MoreExecutors.shutdownAndAwaitTermination(senders, 2L * CLOSING_SECONDS, TimeUnit.SECONDS);
    }
}
