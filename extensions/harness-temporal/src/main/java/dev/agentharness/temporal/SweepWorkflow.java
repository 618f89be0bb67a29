package dev.agentharness.temporal;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/**
 * Makes up for lost wake-ups. A fleet has one at a time, and it waits in the runs' own queue, so runs that are merely
 * queued have mostly had their turn before it looks. Public because Temporal calls it by reflection.
 */
@WorkflowInterface
public interface SweepWorkflow {
    @WorkflowMethod(name = "HarnessSweep")
    void sweep(long dueBy, long heartbeatMillis);

    /** One activity. */
    final class Once implements SweepWorkflow {
        @Override
        public void sweep(long dueBy, long heartbeatMillis) {
            RunWorkflow.Loop.turns(heartbeatMillis).sweep(dueBy);
        }
    }
}
