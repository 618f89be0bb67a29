package dev.agentharness.temporal;

import io.temporal.activity.ActivityInterface;

/** What {@link WorkflowRun} asks of a worker. Public because Temporal calls it by reflection. */
@ActivityInterface(namePrefix = "Harness")
public interface ControlActivities {
    void start(RunId run, String flow);

    RunState await(RunId run, boolean untilAsked);

    void answer(RunId run, String requestId, String reference, String by);

    void cancel(RunId run);
}
