package dev.agentharness.graph;

import dev.agentharness.core.json.JsonPatch;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** A state as the chain of patches that leads to it, so that a history holds each change once. */
record Trail(@Nullable Trail before, JsonNode patch) {
    static Trail of(JsonNode state) {
        return new Trail(null, JsonPatch.set(state));
    }

    Trail then(JsonNode change) {
        return change.isMissingNode() ? this : new Trail(this, change);
    }

    JsonNode state() {
        Deque<JsonNode> patches = new ArrayDeque<>();
        for (Trail trail = this; trail != null; trail = trail.before) {
            patches.push(trail.patch);
        }
        JsonNode state = JsonNodeFactory.instance.nullNode();
        for (JsonNode patch : patches) {
            state = JsonPatch.apply(state, patch.deepCopy());
        }
        return state;
    }
}
