package dev.agentharness.temporal;

import dev.agentharness.core.RunStatus;
import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** A user's own workflow. */
@WorkflowInterface
public interface RefundWorkflow {
    @WorkflowMethod
    RunStatus refund(String queue, String orderId);

    @SignalMethod
    void decided(String decisionId);

    final class Impl implements RefundWorkflow {
        private String decisionId;

        @Override
        public RunStatus refund(String queue, String orderId) {
            WorkflowRun run = WorkflowRun.of(queue, orderId);
            run.start("refund");
            RunState state = run.await();
            Workflow.await(() -> decisionId != null);
            if (decisionId.equals("withdrawn")) {
                run.cancel();
            } else {
                run.answer(state.requests().get(0), decisionId);
            }
            return run.awaitEnd();
        }

        @Override
        public void decided(String id) {
            decisionId = id;
        }
    }
}
