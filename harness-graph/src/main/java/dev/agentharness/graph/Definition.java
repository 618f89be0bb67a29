package dev.agentharness.graph;

import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.state.State;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A graph that has been checked. {@code vertices} includes START; {@code snapshotEvery} is 0 for the default spacing. */
record Definition<S>(
        String name,
        JsonType<S> type,
        Function<S, State<S>> states,
        Map<String, Vertex<S>> vertices,
        int maxVisits,
        int snapshotEvery) {
    record Vertex<S>(Graph.Node<S> node, RetryPolicy retry, Exit<S> exit) {}

    /** The way out of a node. With no router there is one target. */
    record Exit<S>(String from, Graph.@Nullable Router<S> router, List<String> targets) {
        String choose(S state) throws Exception {
            String next = router == null ? targets.get(0) : router.next(state);
            if (next == null || !targets.contains(next)) {
                throw new HarnessException(
                        "UNKNOWN_TARGET",
                        "The branch after \"" + from + "\" chose \"" + next + "\", which is not one of " + targets
                                + ".");
            }
            return next;
        }
    }
}
