package dev.agentharness.graph;

import dev.agentharness.core.Flow;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.state.Merge;
import dev.agentharness.graph.state.State;
import java.time.Duration;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A graph that has been checked. {@code vertices} includes START; {@code snapshotEvery} is 0 for the default spacing. */
record Definition<S>(
        String name,
        JsonType<S> type,
        Function<S, State<S>> states,
        Map<String, Vertex<S>> vertices,
        Map<String, Merge.FieldReducer> reducers,
        Duration timeout,
        int maxVisits,
        int snapshotEvery) {

    /** What a node does: it runs either {@code code} or a {@code subgraph} of the same state. */
    record Action<S>(
            Kind kind,
            Graph.@Nullable Node<S> code,
            @Nullable Definition<S> subgraph) {}

    enum Kind {
        START,
        CODE,
        SKILL,
        FLOW,
        GRAPH,
        PERSON
    }

    record Vertex<S>(
            Action<S> action,
            RetryPolicy retry,
            Duration timeout,
            Exit<S> exit,
            @Nullable ErrorEdge<S> onError,
            @Nullable Undo<S, ?> undo) {}

    record ErrorEdge<S>(String target, BiFunction<S, NodeFailure, S> note) {}

    /** A node's compensation. Its input is taken when the node finishes, and stored with the visit. */
    record Undo<S, I>(Flow<I, ?> flow, Function<S, I> input) {
        JsonNode inputFrom(S state) {
            return flow.inputType().toTree(input.apply(state));
        }

        void run(JsonNode stored, RunContext run) throws Exception {
            flow.run(flow.inputType().fromTree(stored), run);
        }
    }
}
