package dev.agentharness.temporal;

import dev.agentharness.core.RunStatus;
import io.temporal.activity.ActivityOptions;
import io.temporal.workflow.Workflow;
import java.time.Duration;

/**
 * A run, for the code of your own Temporal workflow. Each call is an activity that carries ids and nothing else. What
 * the harness refuses is an {@code ActivityFailure}, whose cause has the harness's error code as its type.
 */
public final class WorkflowRun {
    private final ControlActivities activities;
    private final RunId run;

    private WorkflowRun(String taskQueue, RunId run) {
        this.run = run;
        this.activities = Workflow.newActivityStub(
                ControlActivities.class,
                ActivityOptions.newBuilder()
                        .setTaskQueue(Control.queue(taskQueue))
                        .setStartToCloseTimeout(Duration.ofMinutes(1))
                        .setRetryOptions(Failures.retries())
                        .build());
    }

    /** The run with this id in the default tenant, on the fleet with this task queue. It need not exist yet. */
    public static WorkflowRun of(String taskQueue, String id) {
        return of(taskQueue, "", id);
    }

    public static WorkflowRun of(String taskQueue, String tenant, String id) {
        return new WorkflowRun(taskQueue, new RunId(tenant, id));
    }

    /** Starts it, with the input that {@link TemporalHarness.Builder#inputs} finds, unless it has been started. */
    public void start(String flow) {
        activities.start(run, flow);
    }

    /** Waits until it has ended, failed or paused, or waits for a person. */
    public RunState await() {
        return activities.await(run, true);
    }

    /** Waits until it has ended, failed or paused, while others answer its questions. */
    public RunStatus awaitEnd() {
        return activities.await(run, false).status();
    }

    /**
     * Answers a question, in the workflow's name, with what {@link TemporalHarness.Builder#answers} finds for the
     * reference. Does nothing if the question is no longer open, since the first answer wins.
     */
    public void answer(String requestId, String reference) {
        activities.answer(run, requestId, reference, Workflow.getInfo().getWorkflowId());
    }

    /** Cancels it unless it is over. This also works in a workflow that has itself been cancelled. */
    public void cancel() {
        Workflow.newDetachedCancellationScope(() -> activities.cancel(run)).run();
    }
}
