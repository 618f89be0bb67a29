package dev.agentharness.graph;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.Checkpoints;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.StateFlow;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.state.State;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One pass of one run through a graph. Visits that the journal has cost one look-up each. */
final class Walk<S> {
    private static final JsonType<JsonNode> VISIT = JsonType.of(JsonNode.class);
    private static final String NEXT = "next";

    /** The journal grows by this many times the state's size between snapshots, and by at least the minimum. */
    private static final int SNAPSHOT_SPACING = 4;

    private static final long MIN_SNAPSHOT_GAP_BYTES = 16 << 10;

    /** Everything that a snapshot holds. */
    private record Position<S>(State<S> state, String next, Map<String, Integer> visits) {}

    private final Definition<S> graph;
    private final RunContext run;
    private final Checkpoints checkpoints;
    private long bytesAtSnapshot;
    private int visitsSinceSnapshot;

    Walk(Definition<S> graph, RunContext run) {
        this.graph = graph;
        this.run = run;
        this.checkpoints = run.checkpoints();
    }

    S from(S input) {
        Position<S> at = checkpoints
                .restore(this::restore)
                .orElseGet(() -> new Position<>(graph.states().apply(input), first(), new HashMap<>()));
        while (!at.next().equals(Graph.END)) {
            at = visit(at);
        }
        return at.state().value();
    }

    /** A plain edge from START needs no record. A conditional one is visited like a node that changes nothing. */
    private String first() {
        Definition.Exit<S> exit =
                requireNonNull(graph.vertices().get(Graph.START)).exit();
        return exit.router() == null && !run.isRecorded(Graph.START + "#1")
                ? exit.targets().get(0)
                : Graph.START;
    }

    private Position<S> visit(Position<S> at) {
        String node = at.next();
        int number = at.visits().merge(node, 1, Integer::sum);
        String name = node + "#" + number;
        if (number > graph.maxVisits() && !run.isRecorded(name)) {
            throw new HarnessException(
                    "VISIT_LIMIT",
                    "Node \"" + node + "\" has been visited " + graph.maxVisits()
                            + " times. Break the cycle, or raise maxVisits and resume.");
        }
        Definition.Vertex<S> vertex = graph.vertices().get(node);
        AtomicReference<State<S>> live = new AtomicReference<>();
        JsonNode visit = run.scope(
                name, StateFlow.LABEL, VISIT, vertex == null ? RetryPolicy.none() : vertex.retry(), inside -> {
                    if (vertex == null) {
                        throw inside.checkpoints()
                                .changedCode("the run was on its way to the node \"" + node
                                        + "\", which the graph does not have");
                    }
                    return execute(vertex, at.state(), inside, live);
                });
        State<S> state = live.get();
        Position<S> next = new Position<>(
                state != null ? state : replay(name, at.state(), visit),
                visit.path(NEXT).asString(),
                at.visits());
        // After the last node, the commit that ends the run or the enclosing scope does both.
        if (state != null && !next.next().equals(Graph.END)) {
            snapshotIfDue(next);
            checkpoints.flush();
        }
        return next;
    }

    private JsonNode execute(
            Definition.Vertex<S> vertex, State<S> before, RunContext inside, AtomicReference<State<S>> result)
            throws Exception {
        S returned = vertex.node().apply(before.value(), inside);
        if (returned == null) {
            throw new HarnessException("NO_STATE", "The node returned null. Return the state, changed or not.");
        }
        JsonNode change = before.diff(returned);
        State<S> after = change == null ? before : before.apply(change);
        checkpoints.limits().checkSize("The graph's state", after.bytes());
        ObjectNode visit = Json.object()
                .put(NEXT, vertex.exit().choose(vertex.exit().router() == null ? returned : after.value()));
        result.set(after);
        return change == null ? visit : visit.set(StateFlow.CHANGE, change);
    }

    private State<S> replay(String name, State<S> before, JsonNode visit) {
        try {
            return visit.has(StateFlow.CHANGE) ? before.apply(visit.get(StateFlow.CHANGE)) : before;
        } catch (HarnessException e) {
            throw checkpoints.changedCode(
                    "what \"" + name + "\" stored does not fit the state's type: " + e.getMessage());
        }
    }

    private void snapshotIfDue(Position<S> at) {
        long journalBytes = checkpoints.journalBytes();
        long gap = journalBytes - bytesAtSnapshot;
        boolean due = graph.snapshotEvery() > 0
                ? ++visitsSinceSnapshot >= graph.snapshotEvery()
                : gap >= MIN_SNAPSHOT_GAP_BYTES
                        && gap
                                >= SNAPSHOT_SPACING
                                        * (at.state().bytes()
                                                + 16L * at.visits().size());
        if (due) {
            ObjectNode snapshot =
                    Json.object().put(NEXT, at.next()).set("state", at.state().toJson());
            at.visits().forEach(snapshot.putObject("visits")::put);
            checkpoints.save(snapshot);
            bytesAtSnapshot = journalBytes;
            visitsSinceSnapshot = 0;
        }
    }

    private Optional<Position<S>> restore(JsonNode snapshot) {
        Map<String, Integer> visits = new HashMap<>();
        snapshot.required("visits").forEachEntry((node, count) -> visits.put(node, count.asInt()));
        State<S> state = graph.states().apply(graph.type().fromTree(snapshot.required("state")));
        bytesAtSnapshot = checkpoints.journalBytes();
        return Optional.of(new Position<>(state, snapshot.required(NEXT).asString(), visits));
    }
}
