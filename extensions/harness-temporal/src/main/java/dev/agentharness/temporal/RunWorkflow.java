package dev.agentharness.temporal;

import io.temporal.activity.ActivityOptions;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.time.Duration;

/**
 * Keeps one run going while it is due or has a timer, and then ends; the next wake-up starts another. Public because
 * Temporal calls it by reflection.
 */
@WorkflowInterface
public interface RunWorkflow {
    @WorkflowMethod(name = "HarnessRun")
    void drive(String key, long heartbeatMillis);

    @SignalMethod
    void wake();

    /** Open workflows replay this code, so a change to its commands needs {@code Workflow.getVersion}. */
    final class Loop implements RunWorkflow {
        private boolean woken;

        @Override
        public void drive(String key, long heartbeatMillis) {
            TurnActivities turns = turns(heartbeatMillis);
            while (!Workflow.getInfo().isContinueAsNewSuggested()) {
                woken = false;
                long wait = turns.advance(key);
                if (woken) {
                    continue;
                }
                if (wait == TurnActivities.NO_TIMER) {
                    return;
                }
                Workflow.await(Duration.ofMillis(wait), () -> woken);
            }
            Workflow.continueAsNew(key, heartbeatMillis);
        }

        @Override
        public void wake() {
            woken = true;
        }

        static TurnActivities turns(long heartbeatMillis) {
            return Workflow.newActivityStub(
                    TurnActivities.class,
                    ActivityOptions.newBuilder()
                            // Temporal requires a limit. The run's own bounds are the real one.
                            .setStartToCloseTimeout(Duration.ofDays(365))
                            .setHeartbeatTimeout(Duration.ofMillis(heartbeatMillis))
                            .setRetryOptions(Failures.retries())
                            // Or the worker that woke the run would take it ahead of the queue.
                            .setDisableEagerExecution(true)
                            .build());
        }
    }
}
