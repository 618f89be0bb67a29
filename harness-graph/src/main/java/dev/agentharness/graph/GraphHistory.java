package dev.agentharness.graph;

import dev.agentharness.core.RunHandle;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What one run of a graph had done when this was made, worked out from its journal.
 *
 * @param <S> the state
 */
public final class GraphHistory<S> {
    /** The node at which a run failed, and the state that it was given. */
    public record FailureSnapshot<S>(NodeFailure failure, S state) {}

    private final Definition<S> graph;
    private final RunHandle<?> run;
    private final Strand.Findings<S> findings;
    private final Strand<S> root;
    private final List<Trail> states = new ArrayList<>();
    private final RunEvent last;

    GraphHistory(Definition<S> graph, RunHandle<?> run) {
        this.graph = graph;
        this.run = run;
        String flow = run.info().flow();
        if (!flow.equals(graph.name())) {
            throw new IllegalArgumentException(
                    "Run \"" + run.id() + "\" belongs to \"" + flow + "\", not to \"" + graph.name() + "\".");
        }
        List<RunEvent> events = run.history();
        this.findings = new Strand.Findings<>(run.id(), new ArrayList<>(), new HashSet<>());
        this.root = Strand.start(graph, findings, "", Trail.of(events.get(0).value()));
        this.last = events.get(events.size() - 1);
        events.forEach(event -> states.add(root.read(event, List.of(event.path().split("/", -1)), 0)));
    }

    /** In the order in which they first reached the journal, with those in branches and subgraphs. */
    public List<Visit<S>> visits() {
        return Collections.unmodifiableList(findings.visits());
    }

    /** The state just after an event. For one inside a parallel branch, that is the branch's own. */
    public S stateAt(long sequence) {
        if (sequence < 1 || sequence > states.size()) {
            throw new IllegalArgumentException("The run has events 1 to " + states.size() + ", not " + sequence + ".");
        }
        return graph.type().fromTree(states.get((int) sequence - 1).state());
    }

    /** Present while the run is failed. */
    public Optional<FailureSnapshot<S>> failureSnapshot() {
        if (last.type() != EventType.RUN_FAILED) {
            return Optional.empty();
        }
        JsonNode reason = last.detail().path("reason");
        String origin = reason.path("path").asString("") + "/";
        // A failure that has been compensated has no path, and the walk still stands at its node.
        Set<String> standing = root.current().collect(Collectors.toSet());
        return Optional.of(visits().stream()
                .filter(visit -> visit.status() == Visit.Status.FAILED
                        && (origin.equals("/")
                                ? standing.contains(visit.node())
                                : origin.startsWith(visit.path() + "/")))
                .reduce((outer, inner) -> inner)
                .map(visit -> new FailureSnapshot<>(visit.failure().orElseThrow(), visit.input()))
                .orElseGet(() -> new FailureSnapshot<>(
                        new NodeFailure(
                                root.current().findFirst().orElse(""),
                                reason.path("code").asString(),
                                reason.path("message").asString()),
                        graph.type().fromTree(root.state().state()))));
    }

    /** Starts a new run from just after a finished visit, with this state. The node's edge is chosen again. */
    public RunHandle<JsonNode> fork(Visit<S> visit, String newId, S state) {
        if (visit.status() != Visit.Status.DONE) {
            throw new HarnessException(
                    "CANNOT_FORK",
                    "\"" + visit.path() + "\" is " + visit.status() + ". Fork from the visit before it.");
        }
        JsonNode edited = graph.type().toTree(graph.type().validate(state));
        if (edited instanceof ObjectNode fields) {
            // A field that the edit leaves out must not keep its old value.
            states.get((int) visit.sequence() - 1)
                    .state()
                    .propertyNames()
                    .forEach(field -> fields.putIfAbsent(field, fields.nullNode()));
        }
        return run.fork(visit.sequence(), newId, edited).as(JsonNode.class);
    }

    /** As {@link Graph#toMermaid()}, coloured by this run. */
    public String toMermaid() {
        return Diagram.mermaid(toJson());
    }

    /** As {@link Graph#toJson()}, with {@code visits} and {@code status} (done, failed, current) on nodes and {@code taken} on edges. */
    public JsonNode toJson() {
        Map<String, String> statuses = new HashMap<>(Map.of(Graph.START, "done"));
        Map<String, Integer> counts = new HashMap<>();
        for (Visit<S> visit : visits()) {
            counts.merge(visit.node(), 1, Integer::sum);
            if (visit.status() != Visit.Status.OPEN) {
                statuses.put(visit.node(), visit.status() == Visit.Status.DONE ? "done" : "failed");
            }
        }
        switch (last.type()) {
            case RUN_COMPLETED -> statuses.put(Graph.END, "done");
            case RUN_FAILED, RUN_CANCELLED -> {}
            default -> root.current().forEach(node -> statuses.put(node, "current"));
        }
        return Diagram.json(graph, new Diagram.Colours(statuses, counts, findings.edges()));
    }
}
