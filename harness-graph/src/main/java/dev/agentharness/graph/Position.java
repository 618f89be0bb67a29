package dev.agentharness.graph;

import dev.agentharness.core.json.Json;
import dev.agentharness.graph.state.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Where a walk stands, which is everything that a snapshot holds. */
final class Position<S> {
    /** A walk stores this many times its position's size between snapshots, and at least the minimum. */
    private static final int SNAPSHOT_SPACING = 4;

    private static final long MIN_SNAPSHOT_GAP_BYTES = 16 << 10;

    final List<JsonNode> undo = new ArrayList<>();
    String next = Graph.START;
    Duration worked = Duration.ZERO;

    private final Map<String, Integer> visits = new HashMap<>();
    private State<S> state;
    private long ownBytes;
    private long bytesSinceSnapshot;
    private int visitsSinceSnapshot;

    Position(State<S> state) {
        this.state = state;
    }

    static <S> Position<S> restore(Definition<S> graph, JsonNode snapshot) {
        Position<S> at = new Position<>(graph.states().apply(graph.type().fromTree(snapshot.required("state"))));
        at.next = snapshot.required("next").asString();
        at.worked = Duration.ofMillis(snapshot.required("millis").asLong());
        at.undo.addAll(snapshot.required("undo").values());
        snapshot.required("visits").forEachEntry((node, count) -> at.visits.put(node, count.asInt()));
        at.ownBytes = State.bytesOf(snapshot.path("undo")) + State.bytesOf(snapshot.path("visits"));
        return at;
    }

    State<S> state() {
        return state;
    }

    /** Counts a visit, and returns its number. */
    int count(String node) {
        int number = visits.merge(node, 1, Integer::sum);
        ownBytes += number == 1 ? node.length() + 8 : 0;
        visitsSinceSnapshot++;
        return number;
    }

    void advance(Outcome<S> outcome, long storedBytes) {
        state = outcome.state();
        bytesSinceSnapshot += storedBytes;
        for (JsonNode owed : outcome.undo()) {
            undo.add(owed);
            ownBytes += State.bytesOf(owed);
        }
    }

    /** {@code every} is a number of visits, or 0 to go by size. */
    Optional<JsonNode> snapshotIfDue(int every) {
        if (every > 0
                ? visitsSinceSnapshot < every
                : bytesSinceSnapshot < MIN_SNAPSHOT_GAP_BYTES
                        || bytesSinceSnapshot < SNAPSHOT_SPACING * (state.bytes() + ownBytes)) {
            return Optional.empty();
        }
        bytesSinceSnapshot = 0;
        visitsSinceSnapshot = 0;
        ObjectNode snapshot =
                Json.object().put("next", next).put("millis", worked.toMillis()).set("state", state.toJson());
        snapshot.putArray("undo").addAll(undo);
        visits.forEach(snapshot.putObject("visits")::put);
        return Optional.of(snapshot);
    }
}
