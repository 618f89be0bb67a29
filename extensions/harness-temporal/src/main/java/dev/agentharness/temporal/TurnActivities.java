package dev.agentharness.temporal;

import io.temporal.activity.ActivityInterface;

/** What the harness's own workflows ask of a worker. Public because Temporal calls it by reflection. */
@ActivityInterface(namePrefix = "Harness")
public interface TurnActivities {
    /** No passing of time will make the run due. */
    long NO_TIMER = -1;

    /** Executes the run until it rests. Returns the milliseconds until it is next due, or {@link #NO_TIMER}. */
    long advance(String key);

    /** Wakes the runs that were due by this time, in epoch milliseconds, and still have no owner. */
    void sweep(long dueBy);
}
