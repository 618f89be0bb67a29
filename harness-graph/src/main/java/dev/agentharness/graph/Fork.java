package dev.agentharness.graph;

import dev.agentharness.core.RunContext;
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

/** Walks parallel branches from one state, and merges them. */
final class Fork<S> {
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
                fanOut.entries()
                        .apply(start.value())
                        .forEach(entry -> add(way.path(Exit.EACH).asString(), entry, firsts, branches));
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

    private void add(
            String first, @Nullable UnaryOperator<S> entry, List<String> firsts, List<RunContext.Body<End>> branches) {
        int index = branches.size();
        firsts.add(entry == null ? first : first + "[" + index + "]");
        branches.add(inside -> {
            Walk<S> walk = new Walk<>(graph, inside, start, allowed, joins);
            try {
                JsonNode own = entry == null ? null : walk.enter(entry, first);
                State<S> entered = walk.position().state();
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
            reached = Math.max(reached, joins.lastIndexOf(end.next()));
        }
        Outcome<S> merged =
                Outcome.of(start, start.apply(merge.patch()).value(), reached < 0 ? Graph.END : joins.get(reached));
        return merged.then(merged.next(), undo());
    }

    private List<JsonNode> undo() {
        return owed.values().stream().flatMap(List::stream).toList();
    }
}
