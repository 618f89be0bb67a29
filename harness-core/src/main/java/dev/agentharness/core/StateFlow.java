package dev.agentharness.core;

import dev.agentharness.core.json.JsonPatch;
import dev.agentharness.core.json.JsonType;

/**
 * A flow that changes a state step by step, as a graph does. Each scope that it opens directly returns a JSON object
 * whose {@link #CHANGE} is a {@link JsonPatch}, and its output is its input with those applied in order. The runtime
 * relies on that and does not store the output again.
 *
 * @param <S> the state
 */
public interface StateFlow<S> extends Flow<S, S> {
    /** The label of the scopes after which a fork may edit the state. */
    String LABEL = "node";

    String CHANGE = "change";

    /** Where the flow went from there. A fork that edits the state leaves it out, to have it chosen again. */
    String NEXT = "next";

    @Override
    default JsonType<S> outputType() {
        return inputType();
    }
}
