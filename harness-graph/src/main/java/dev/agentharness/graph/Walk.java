package dev.agentharness.graph;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.Checkpoints;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.StateFlow;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.state.State;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** One pass through a graph, a subgraph or a parallel branch. Visits that the journal has cost one look-up each. */
final class Walk<S> {
    static final String GRAPH_TIMEOUT = "GRAPH_TIMEOUT";

    // A visit is named "node#number". What follows from it has one of these added, after a colon.
    static final String ERROR = "error";
    static final String ROUTE = "route";
    static final String JOIN = "join";

    private static final JsonType<JsonNode> STORED = JsonType.of(JsonNode.class).exactIf(outcome -> true);

    private interface Work<S> {
        Outcome<S> run(RunContext inside) throws Exception;
    }

    private final Definition<S> graph;
    private final RunContext run;
    private final Checkpoints checkpoints;
    private final Duration allowed;

    /** The joins of the forks around this walk, innermost last. It ends at any of them. */
    private final List<String> joins;

    private Position<S> at;
    private @Nullable Outcome<S> live;
    private boolean unflushed;

    Walk(Definition<S> graph, RunContext run, State<S> start, Duration allowed, List<String> joins) {
        this.graph = graph;
        this.run = run;
        this.checkpoints = run.checkpoints();
        this.allowed = allowed;
        this.joins = joins;
        this.at = new Position<>(start);
    }

    Position<S> position() {
        return at;
    }

    /** Walks a whole graph, and undoes its finished visits if it fails. */
    Position<S> toEnd() {
        // A plain edge from START needs no record. Any other is visited like a node that changes nothing.
        Exit<S> exit = requireNonNull(graph.vertices().get(Graph.START)).exit();
        try {
            return from(
                    exit instanceof Exit.Plain<S> plain && !run.isRecorded(Graph.START + "#1")
                            ? plain.to()
                            : Graph.START);
        } catch (HarnessException failure) {
            throw Compensation.after(failure, at.undo, graph, run);
        }
    }

    Position<S> from(String first) {
        at.next = first;
        at = checkpoints
                .restore(snapshot -> Optional.of(Position.restore(graph, snapshot)))
                .orElse(at);
        while (!at.next.equals(Graph.END) && !joins.contains(at.next)) {
            if (unflushed) {
                at.snapshotIfDue(graph.snapshotEvery()).ifPresent(checkpoints::save);
            }
            // The last visit needs neither: the commit that ends the run or the enclosing scope has it.
            flush();
            at.next = visit(at.next);
        }
        return at;
    }

    private void flush() {
        if (unflushed) {
            checkpoints.flush();
            unflushed = false;
        }
    }

    private String visit(String node) {
        int number = at.count(node);
        String name = node + "#" + number;
        if (number > graph.maxVisits() && !run.isRecorded(name)) {
            throw new HarnessException(
                    "VISIT_LIMIT",
                    "Node \"" + node + "\" has been visited " + graph.maxVisits()
                            + " times. Break the cycle, or raise maxVisits and resume.");
        }
        Definition.Vertex<S> known = graph.vertices().get(node);
        RetryPolicy retry = known == null ? RetryPolicy.none() : known.retry();
        JsonNode way;
        try {
            way = record(name, StateFlow.LABEL, retry, inside -> attempt(node, name, inside))
                    .next();
            if (way.isMissingNode()) {
                // The visit left the choice open, or a fork has edited the state.
                way = record(name + ":" + ROUTE, ROUTE, retry, inside -> route(node, inside))
                        .next();
            }
        } catch (StepFailedException failed) {
            way = recover(node, name, failed);
        }
        return way.isObject() ? join(node, name, way) : way.asString();
    }

    private Outcome<S> attempt(String node, String name, RunContext inside) throws Exception {
        Definition.Vertex<S> vertex = vertex(node, inside);
        Duration left = timeLeft(name, null);
        try {
            Duration limit = shorter(vertex.timeout(), left);
            Definition<S> subgraph = vertex.action().subgraph();
            if (subgraph != null) {
                return leave(node, vertex, walk(subgraph, limit, inside));
            }
            Graph.Node<S> code = requireNonNull(vertex.action().code());
            return inside.checkpoints()
                    .within(
                            limit,
                            () -> leave(
                                    node,
                                    vertex,
                                    Outcome.of(at.state(), code.apply(at.state().value(), inside), "")));
        } catch (HarnessException failure) {
            if (!failure.code().equals(Compensation.FAILED)) {
                timeLeft(name, failure);
            }
            throw failure;
        }
    }

    private Outcome<S> walk(Definition<S> subgraph, Duration limit, RunContext inside) {
        Walk<S> inner = new Walk<>(subgraph, inside, at.state(), shorter(limit, subgraph.timeout()), List.of());
        try {
            Outcome<S> end = Outcome.of(at.state(), inner.toEnd().state().value(), "");
            return end.then(end.next(), inner.at.undo);
        } finally {
            inside.checkpoints().worked(inner.at.worked);
        }
    }

    private Outcome<S> leave(String node, Definition.Vertex<S> vertex, Outcome<S> done) throws Exception {
        List<JsonNode> owed = Compensation.owed(node, vertex, done);
        // What is owed is stored first, so that it is not lost with the visit if the user's router fails.
        boolean later = !owed.isEmpty() && !(vertex.exit() instanceof Exit.Plain);
        return done.then(
                later ? JsonNodeFactory.instance.missingNode() : vertex.exit().choose(done.state()::value), owed);
    }

    private Outcome<S> route(String node, RunContext inside) throws Exception {
        Definition.Vertex<S> vertex = vertex(node, inside);
        JsonNode way = inside.checkpoints()
                .within(vertex.timeout(), () -> vertex.exit().choose(at.state()::value));
        return new Outcome<>(at.state(), null, way, List.of());
    }

    private Duration timeLeft(String visit, @Nullable Exception cause) {
        Duration left = allowed.minus(at.worked).minus(checkpoints.workedIn(visit));
        if (left.isNegative() || left.isZero()) {
            throw new HarnessException(
                    GRAPH_TIMEOUT,
                    "Graph \"" + graph.name() + "\" ran out of time after " + allowed
                            + ". Raise its timeout, or that of the node or graph around it, and resume.",
                    cause);
        }
        return left;
    }

    private JsonNode recover(String node, String visit, StepFailedException failed) {
        Definition.Vertex<S> vertex = graph.vertices().get(node);
        boolean endsTheGraph = failed.code().equals(Compensation.FAILED)
                || (failed.code().equals(GRAPH_TIMEOUT) && failed.origin().equals(failed.path()));
        String name = visit + ":" + ERROR;
        if (!run.isRecorded(name) && vertex != null && vertex.undo() != null) {
            Compensation.checkNoWriteIsStranded(node, visit, failed, run);
        }
        if (!run.isRecorded(name) && (vertex == null || vertex.onError() == null || endsTheGraph)) {
            throw failed;
        }
        return record(name, ERROR, inside -> {
                    Definition.ErrorEdge<S> edge = vertex(node, inside).onError();
                    if (edge == null) {
                        throw failed;
                    }
                    NodeFailure failure = new NodeFailure(node, failed.code(), failed.detail());
                    return Outcome.of(at.state(), edge.note().apply(at.state().value(), failure), edge.target());
                })
                .next();
    }

    private String join(String node, String visit, JsonNode way) {
        flush();
        return record(
                        visit + ":" + JOIN,
                        JOIN,
                        inside -> new Fork<>(graph, inside, at.state(), allowed.minus(at.worked), joins, way)
                                .run(vertex(node, inside).exit()))
                .next()
                .asString();
    }

    private Definition.Vertex<S> vertex(String node, RunContext inside) {
        Definition.Vertex<S> vertex = graph.vertices().get(node);
        if (vertex == null) {
            throw inside.checkpoints()
                    .changedCode("the run was on its way to the node \"" + node + "\", which the graph does not have");
        }
        return vertex;
    }

    private Outcome<S> record(String name, String label, Work<S> work) {
        return record(name, label, RetryPolicy.none(), work);
    }

    /** Looks the outcome up, or else works it out and stores it, and moves on to it. */
    private Outcome<S> record(String name, String label, RetryPolicy retry, Work<S> work) {
        live = null;
        JsonNode stored;
        try {
            stored = run.scope(name, label, STORED, retry, inside -> {
                Outcome<S> outcome = work.run(inside);
                checkpoints
                        .limits()
                        .checkSize("The graph's state", outcome.state().bytes());
                live = outcome;
                return outcome.toJson();
            });
        } finally {
            at.worked = at.worked.plus(checkpoints.workedIn(name));
        }
        unflushed |= live != null;
        Outcome<S> outcome = live != null ? live : replay(name, stored);
        at.advance(outcome, checkpoints.bytesIn(name));
        return outcome;
    }

    private Outcome<S> replay(String name, JsonNode stored) {
        try {
            return Outcome.stored(at.state(), stored);
        } catch (HarnessException e) {
            throw checkpoints.changedCode(
                    "what \"" + name + "\" stored does not fit the state's type: " + e.getMessage());
        }
    }

    private static Duration shorter(Duration one, Duration other) {
        return one.compareTo(other) < 0 ? one : other;
    }
}
