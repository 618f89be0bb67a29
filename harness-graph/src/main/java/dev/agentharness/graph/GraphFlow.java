package dev.agentharness.graph;

import dev.agentharness.core.RunHandle;
import dev.agentharness.core.StateFlow;

/**
 * A flow that runs a graph, so that tools can draw it and read its history.
 *
 * @param <S> the state
 */
public interface GraphFlow<S> extends StateFlow<S> {
    /** The graph that a new run would follow. */
    Graph<S> graph();

    /** The graph that this run follows. */
    default Graph<S> graphOf(RunHandle<?> run) {
        return graph();
    }
}
