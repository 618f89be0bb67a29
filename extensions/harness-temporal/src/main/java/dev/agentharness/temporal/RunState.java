package dev.agentharness.temporal;

import dev.agentharness.core.RunStatus;
import java.util.List;

/**
 * As much of a run as may be written to Temporal's history.
 *
 * @param requests the ids of its open questions and unknown outcomes, oldest first, and 100 at most
 */
public record RunState(RunStatus status, List<String> requests) {
    public RunState {
        requests = List.copyOf(requests);
    }
}
