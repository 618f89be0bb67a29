package dev.agentharness.graph;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.StateFlow;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Follows one walk through a run's events: the graph's own, a subgraph's or a parallel branch's. */
final class Strand<S> {
    private static final Pattern VISIT = Pattern.compile("(.+)#\\d+(?::(\\w+))?", Pattern.DOTALL);
    private static final Pattern ESCAPE = Pattern.compile("%u(\\p{XDigit}{4})|%(\\p{XDigit}{2})");

    /** What all the strands of a run have found.  */
    record Findings<S>(String runId, List<Visit<S>> visits, Set<Diagram.Edge> edges) {}

    private final Definition<S> graph;
    private final Findings<S> findings;

    /** The names of the subgraphs around this walk, each with a slash. */
    private final String prefix;

    private final Map<String, Visit<S>> visits = new HashMap<>();
    private final Map<String, Strand<S>> inner = new HashMap<>();
    private final Set<String> joins = new HashSet<>();
    private Trail state;
    private JsonNode way = JsonNodeFactory.instance.missingNode();

    private Strand(Definition<S> graph, Findings<S> findings, String prefix, Trail state) {
        this.graph = graph;
        this.findings = findings;
        this.prefix = prefix;
        this.state = state;
    }

    static <S> Strand<S> start(Definition<S> graph, Findings<S> findings, String prefix, Trail state) {
        Strand<S> strand = new Strand<>(graph, findings, prefix, state);
        if (requireNonNull(graph.vertices().get(Graph.START)).exit() instanceof Exit.Plain<S> plain) {
            strand.take(Graph.START, JsonNodeFactory.instance.stringNode(plain.to()), false);
        }
        return strand;
    }

    /** Takes in an event whose path continues at {@code depth}, and returns the state in the walk that it belongs to. */
    Trail read(RunEvent event, List<String> path, int depth) {
        if (depth == path.size()) {
            return state;
        }
        String segment = path.get(depth);
        boolean done = depth == path.size() - 1 && event.type() == EventType.SCOPE_DONE;
        Matcher name = VISIT.matcher(segment);
        if (!name.matches()) {

            return state;
        }
        String node = unescape(name.group(1));
        Visit<S> visit = name.group(2) == null && !node.equals(Graph.START) ? visit(node, event, path, depth) : null;
        if (done) {
            JsonNode outcome = event.value();
            state = state.then(outcome.path(StateFlow.CHANGE));
            take(
                    Walk.JOIN.equals(name.group(2)) ? null : node,
                    outcome.path(StateFlow.NEXT),
                    Walk.ERROR.equals(name.group(2)));
            if (visit != null) {
                visit.done(state);
            }
            return state;
        }
        Definition.Vertex<S> vertex = graph.vertices().get(node);
        Definition<S> subgraph =
                visit == null || vertex == null ? null : vertex.action().subgraph();
        if (subgraph != null && depth + 1 < path.size()) {
            return inner.computeIfAbsent(segment, any -> start(subgraph, findings, prefix + node + "/", state))
                    .read(event, path, depth + 1);
        }
        if (Walk.JOIN.equals(name.group(2))
                && event.type() == EventType.SCOPE_DONE
                && path.subList(depth + 1, path.size()).equals(List.of(Fork.ITEMS))) {
            JsonNode items = event.value();
            for (int i = 0; i < items.size(); i++) {
                branch("[" + i + "]").state = items.get(i).isNull() ? state : state.then(items.get(i));
            }
        }
        if (Walk.JOIN.equals(name.group(2))
                && depth + 2 < path.size()
                && path.get(depth + 1).equals(Exit.BRANCHES)) {
            return branch(path.get(depth + 2)).read(event, path, depth + 3);
        }
        return state;
    }

    private Visit<S> visit(String node, RunEvent event, List<String> path, int depth) {
        Visit<S> visit = visits.computeIfAbsent(path.get(depth), segment -> {
            Visit<S> begun = new Visit<>(
                    graph.type(), findings.runId(), prefix + node, String.join("/", path.subList(0, depth + 1)), state);
            findings.visits().add(begun);
            return begun;
        });
        visit.progress(event);
        if (depth == path.size() - 1 && event.type() == EventType.RETRY_SCHEDULED) {
            visit.retried();
        } else if (depth == path.size() - 1 && event.type() == EventType.SCOPE_FAILED) {
            visit.failed(event.detail().path("failure"));
        }
        return visit;
    }

    private void take(@Nullable String from, JsonNode next, boolean onError) {
        inner.clear();
        // A visit that leaves its edge to be chosen keeps the walk at its node.
        way = next.isMissingNode() ? way : next;
        List<JsonNode> targets = next.isString()
                ? List.of(next)
                : next.has(Exit.EACH)
                        ? List.of(next.get(Exit.EACH))
                        : List.copyOf(next.path(Exit.BRANCHES).values());
        if (from != null) {
            targets.forEach(
                    to -> findings.edges().add(new Diagram.Edge(prefix + from, prefix + to.asString(), onError)));
        }
        for (int i = 0; i < next.path(Exit.BRANCHES).size(); i++) {
            branch("[" + i + "]").way = targets.get(i);
        }
    }

    private Strand<S> branch(String segment) {
        return inner.computeIfAbsent(segment, any -> {
            Strand<S> branch = new Strand<>(graph, findings, prefix, state);
            branch.way = way.path(Exit.EACH);
            branch.joins.addAll(joins);
            branch.joins.add(way.path(Exit.JOIN).asString(""));
            return branch;
        });
    }

    Trail state() {
        return state;
    }

    /** The nodes that are being visited, or are next. */
    Stream<String> current() {
        Stream<String> own =
                way.isString() && !joins.contains(way.asString()) ? Stream.of(prefix + way.asString()) : Stream.empty();
        return Stream.concat(own, inner.values().stream().flatMap(Strand::current));
    }

    private static String unescape(String segment) {
        return ESCAPE.matcher(segment)
                .replaceAll(code -> Matcher.quoteReplacement(
                        String.valueOf((char) Integer.parseInt(requireNonNullElse(code.group(1), code.group(2)), 16))));
    }
}
