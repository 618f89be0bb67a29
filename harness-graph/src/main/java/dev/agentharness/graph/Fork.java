package dev.agentharness.graph;

import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.state.Merge;
import dev.agentharness.graph.state.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Walks parallel branches from one state, and merges them. */
final class Fork<S> {
    /** The step that holds, for each branch of a fan-out, the patch that gives it its item, or null. */
    static final String ITEMS = "items";

    private static final int DEFAULT_AT_ONCE = 64;

    /** How a branch ended. {@code own} is the patch that gave it its item. */
    private record End(
            String next, @Nullable JsonNode own, @Nullable JsonNode change) {}

    private final Definition<S> graph;
    private final RunContext run;
    private final State<S> start;
    private final Duration allowed;
    private final List<String> joins;
    private final JsonNode way;

    /** By branch, however it ended, since a failure must undo the others' work too. */
    private final Map<Integer, List<JsonNode>> owed = new ConcurrentSkipListMap<>();

    private final AtomicLong longestNanos = new AtomicLong();

    Fork(Definition<S> graph, RunContext run, State<S> start, Duration allowed, List<String> outerJoins, JsonNode way) {
        this.graph = graph;
        this.run = run;
        this.start = start;
        this.allowed = allowed;
        this.joins = Stream.concat(
                        outerJoins.stream(), Stream.of(way.path(Exit.JOIN).asString()))
                .toList();
        this.way = way;
    }

    Outcome<S> run(Exit<S> exit) {
        try {
            List<String> firsts = new ArrayList<>();
            List<RunContext.Body<End>> branches = new ArrayList<>();
            int maxAtOnce = DEFAULT_AT_ONCE;
            if (way.has(Exit.BRANCHES)) {
                way.get(Exit.BRANCHES).forEach(first -> add(first.asString(), null, firsts, branches));
            } else if (exit instanceof Exit.FanOut<S> fanOut) {
                maxAtOnce = fanOut.maxAtOnce();
                items(fanOut)
                        .forEach(own ->
                                add(way.path(Exit.EACH).asString(), own.isNull() ? null : own, firsts, branches));
            } else {
                throw run.checkpoints()
                        .changedCode("the run fanned out after \"" + exit.from() + "\", and the graph does not");
            }
            return join(firsts, run.parallel(Exit.BRANCHES, maxAtOnce, branches));
        } catch (RuntimeException failure) {
            throw Compensation.after(failure, undo(), graph, run);
        } finally {
            run.checkpoints().worked(Duration.ofNanos(longestNanos.get()));
        }
    }

    /** Recorded together: after a restart the list may come in another order, as one made from a set does. */
    private JsonNode items(Exit.FanOut<S> fanOut) {
        return run.scope(ITEMS, ITEMS, JsonType.of(JsonNode.class), RetryPolicy.none(), inside -> {
            ArrayNode patches = JsonNodeFactory.instance.arrayNode();
            for (UnaryOperator<S> entry : fanOut.entries().apply(start.value())) {
                patches.add(Outcome.of(start, entry.apply(start.value()), "").change());
            }
            return patches;
        });
    }

    private State<S> entered(JsonNode own, RunContext inside) {
        try {
            return start.apply(own);
        } catch (HarnessException e) {
            throw inside.checkpoints()
                    .changedCode("the branch's item does not fit the state's type: " + e.getMessage());
        }
    }

    private void add(String first, @Nullable JsonNode own, List<String> firsts, List<RunContext.Body<End>> branches) {
        int index = branches.size();
        firsts.add(way.has(Exit.BRANCHES) ? first : first + "[" + index + "]");
        branches.add(inside -> {
            State<S> entered = own == null ? start : entered(own, inside);
            Walk<S> walk = new Walk<>(graph, inside, entered, allowed, joins);
            try {
                Position<S> end = walk.from(first);
                return new End(end.next, own, entered.diff(end.state().value()));
            } finally {
                owed.put(index, walk.position().undo);
                longestNanos.accumulateAndGet(walk.position().worked.toNanos(), Math::max);
            }
        });
    }

    private Outcome<S> join(List<String> names, List<End> ends) {
        Merge merge = new Merge(start, graph.reducers());
        // The innermost join that any branch reached; with no branch at all, this fork's own.
        int reached = ends.isEmpty() ? joins.size() - 1 : -1;
        for (int i = 0; i < ends.size(); i++) {
            End end = ends.get(i);
            merge.leaveOut(end.own());
            merge.add(names.get(i), end.change());
            if (!end.next().equals(Graph.END)) {
                reached = Math.max(reached, joins.lastIndexOf(end.next()));
            }
        }
        Outcome<S> merged =
                Outcome.of(start, start.apply(merge.patch()).value(), reached < 0 ? Graph.END : joins.get(reached));
        return merged.then(merged.next(), undo());
    }

    private List<JsonNode> undo() {
        return owed.values().stream().flatMap(List::stream).toList();
    }
}
