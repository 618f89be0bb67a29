package dev.agentharness.graph;

import dev.agentharness.core.StateFlow;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import dev.agentharness.graph.state.State;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a visit, or a whole walk, comes to.
 *
 * @param change the patch that gave {@code state}, or null
 * @param next what an {@link Exit} chose
 * @param undo the compensations that are now owed, oldest first
 */
record Outcome<S>(State<S> state, @Nullable JsonNode change, JsonNode next, List<JsonNode> undo) {
    static final String UNDO = "undo";

    /** Goes on from the stored form of {@code after}, as a replay will. */
    static <S> Outcome<S> of(State<S> before, @Nullable S after, String next) {
        if (after == null) {
            throw new HarnessException("NO_STATE", "The node returned null. Return the state, changed or not.");
        }
        JsonNode change = before.diff(after);
        return new Outcome<>(
                change == null ? before : before.apply(change),
                change,
                JsonNodeFactory.instance.stringNode(next),
                List.of());
    }

    static <S> Outcome<S> stored(State<S> before, JsonNode json) {
        JsonNode change = json.get(StateFlow.CHANGE);
        return new Outcome<>(
                change == null ? before : before.apply(change),
                change,
                json.path(StateFlow.NEXT),
                List.copyOf(json.path(UNDO).values()));
    }

    Outcome<S> then(JsonNode way, List<JsonNode> owed) {
        return new Outcome<>(state, change, way, owed);
    }

    JsonNode toJson() {
        ObjectNode json = Json.object();
        if (!next.isMissingNode()) {
            json.set(StateFlow.NEXT, next);
        }
        if (change != null) {
            json.set(StateFlow.CHANGE, change);
        }
        if (!undo.isEmpty()) {
            json.putArray(UNDO).addAll(undo);
        }
        return json;
    }
}
