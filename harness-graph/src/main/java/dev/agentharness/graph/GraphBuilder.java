package dev.agentharness.graph;

import dev.agentharness.core.Flow;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.state.Merge;
import dev.agentharness.graph.state.State;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillCaller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

/**
 * Collects nodes and edges. Every node needs one way out: an edge, a branch, parallel branches or a fan-out.
 *
 * @param <S> the state
 */
public final class GraphBuilder<S> {
    private final String name;
    private final JsonType<S> type;
    private final Map<String, Definition.Action<S>> nodes = new LinkedHashMap<>();
    private final List<Exit<S>> exits = new ArrayList<>();
    private final Map<String, Definition.ErrorEdge<S>> errorEdges = new LinkedHashMap<>();
    private final Map<String, RetryPolicy> retries = new LinkedHashMap<>();
    private final Map<String, Duration> timeouts = new LinkedHashMap<>();
    private final Map<String, Definition.Undo<S, ?>> undos = new LinkedHashMap<>();
    private final Map<String, Merge.FieldReducer> reducers = new LinkedHashMap<>();
    private RetryPolicy retry = RetryPolicy.of(4, Duration.ofSeconds(1));
    private Duration nodeTimeout = Duration.ofSeconds(30);
    private Duration timeout = Duration.ofMinutes(5);
    private int maxVisits = 100;
    private int snapshotEvery;

    GraphBuilder(String name, JsonType<S> type) {
        this.name = name;
        this.type = type;
    }

    public GraphBuilder<S> node(String node, Graph.Node<S> code) {
        return add(node, Definition.Kind.CODE, code, null);
    }

    /** A node that runs an agent or any other flow: {@code input} reads from the state, {@code output} writes to it. */
    public <I, O> GraphBuilder<S> node(String node, Flow<I, O> flow, Function<S, I> input, BiFunction<S, O, S> output) {
        return add(
                node,
                flow instanceof GraphFlow ? Definition.Kind.GRAPH : Definition.Kind.FLOW,
                (state, run) -> output.apply(state, run.call(flow.name(), flow, input.apply(state))),
                null);
    }

    /** A node that calls a skill, with all its guards. It fails if the call does. */
    public <I, O> GraphBuilder<S> node(
            String node, Skill<I, O> skill, Function<S, I> input, BiFunction<S, O, S> output) {
        Flow<I, O> call = calling(skill);
        return add(
                node,
                Definition.Kind.SKILL,
                (state, run) -> output.apply(state, call.run(input.apply(state), run)),
                null);
    }

    /** A node that runs another graph on the same state. Its visits show in the history, and are compensated too. */
    public GraphBuilder<S> subgraph(String node, Graph<S> graph) {
        return add(node, Definition.Kind.GRAPH, null, graph.definition);
    }

    /** A node that asks a person. If nobody answers in time it fails with the code {@code EXPIRED}. */
    public <A> GraphBuilder<S> person(
            String node, Function<S, Object> question, Class<A> answer, Duration expiry, BiFunction<S, A, S> output) {
        return person(node, question, JsonType.of(answer), expiry, output);
    }

    public <A> GraphBuilder<S> person(
            String node,
            Function<S, Object> question,
            TypeReference<A> answer,
            Duration expiry,
            BiFunction<S, A, S> output) {
        return person(node, question, JsonType.of(answer), expiry, output);
    }

    public <A> GraphBuilder<S> person(
            String node,
            Function<S, Object> question,
            JsonType<A> answer,
            Duration expiry,
            BiFunction<S, A, S> output) {
        return add(
                node,
                Definition.Kind.PERSON,
                (state, run) -> output.apply(state, run.ask("answer", question.apply(state), answer, expiry)),
                null);
    }

    public GraphBuilder<S> edge(String from, String to) {
        return leave(new Exit.Plain<>(from, to));
    }

    /** A conditional edge: {@code router} returns one of {@code targets}, which may include {@link Graph#END}. */
    public GraphBuilder<S> branch(String from, Graph.Router<S> router, String... targets) {
        return leave(new Exit.Conditional<>(from, router, List.of(targets)));
    }

    /** Starts a branch at each of the nodes. Each goes on until it reaches {@code join}, which then runs once. */
    public GraphBuilder<S> parallel(String from, List<String> branches, String join) {
        List<String> all = List.copyOf(branches);
        return parallel(from, state -> all, all, join);
    }

    /** Starts the branches that {@code chooser} names. The join does not wait for the others. */
    public GraphBuilder<S> parallel(
            String from, Function<S, ? extends Collection<String>> chooser, List<String> branches, String join) {
        return leave(new Exit.Parallel<>(from, chooser, List.copyOf(branches), join));
    }

    /**
     * Starts a branch at {@code target} for each item.
     *
     * @param enter puts the item into its branch's state. The fields that it sets are the branch's own, and are not merged
     * @param maxAtOnce how many branches may work at a time; one that waits does not count
     */
    public <T> GraphBuilder<S> fanOut(
            String from,
            Function<S, ? extends List<T>> items,
            BiFunction<S, T, S> enter,
            String target,
            String join,
            int maxAtOnce) {
        Function<S, List<UnaryOperator<S>>> entries = state -> items.apply(state).stream()
                .<UnaryOperator<S>>map(item -> own -> enter.apply(own, item))
                .toList();
        return leave(new Exit.FanOut<>(from, entries, target, join, positive("maxAtOnce", maxAtOnce)));
    }

    /** Where to go, with the state as it was before the node, once the node has failed and its retries are spent. */
    public GraphBuilder<S> onError(String node, String target) {
        return onError(node, target, (state, failure) -> state);
    }

    /** As {@link #onError(String, String)}; {@code note} puts the failure into the state. */
    public GraphBuilder<S> onError(String node, String target, BiFunction<S, NodeFailure, S> note) {
        return once(errorEdges, node, new Definition.ErrorEdge<>(target, note), "an error edge from");
    }

    /** Lets parallel branches change the same field of the state. */
    public <T> GraphBuilder<S> reducer(String field, Class<T> fieldType, Graph.Reducer<T> reducer) {
        return reducer(field, JsonType.of(fieldType), reducer);
    }

    public <T> GraphBuilder<S> reducer(String field, TypeReference<T> fieldType, Graph.Reducer<T> reducer) {
        return reducer(field, JsonType.of(fieldType), reducer);
    }

    public <T> GraphBuilder<S> reducer(String field, JsonType<T> fieldType, Graph.Reducer<T> reducer) {
        JsonType<T> stored = fieldType.asState();
        return once(
                reducers,
                field,
                (before, branches) -> stored.toTree(branches.map(stored::fromTree)
                        .reduce((merged, branch) -> reducer.reduce(stored.fromTree(before), merged, branch))
                        .orElseThrow()),
                "a reducer for");
    }

    /** If the graph fails later, calls the skill for each finished visit to the node. {@code input} reads the state after that visit. */
    public <I> GraphBuilder<S> compensate(String node, Skill<I, ?> undo, Function<S, I> input) {
        return compensate(node, calling(undo), input);
    }

    public <I> GraphBuilder<S> compensate(String node, Flow<I, ?> undo, Function<S, I> input) {
        return once(undos, node, new Definition.Undo<>(undo, input), "a compensation for");
    }

    /** For every node without a policy of its own. By default three retries, after 1, 2 and 4 seconds. */
    public GraphBuilder<S> retry(RetryPolicy policy) {
        retry = policy;
        return this;
    }

    public GraphBuilder<S> retry(String node, RetryPolicy policy) {
        retries.put(node, policy);
        return this;
    }

    /** For each attempt at a node that is no graph itself, 30 seconds by default. Waits and agents do not count. */
    public GraphBuilder<S> nodeTimeout(Duration limit) {
        nodeTimeout = positive(limit);
        return this;
    }

    public GraphBuilder<S> nodeTimeout(String node, Duration limit) {
        timeouts.put(node, positive(limit));
        return this;
    }

    /** For all the nodes along a run's longest path, 300 seconds by default. Waits and agents do not count. */
    public GraphBuilder<S> timeout(Duration limit) {
        timeout = positive(limit);
        return this;
    }

    /** How often one run, or one parallel branch, may visit one node before it fails. By default 100. */
    public GraphBuilder<S> maxVisits(int visits) {
        maxVisits = positive("maxVisits", visits);
        return this;
    }

    /** Takes a snapshot after this many visits. By default they are spaced to stay under a quarter of the journal. */
    public GraphBuilder<S> snapshotEvery(int visits) {
        snapshotEvery = positive("snapshotEvery", visits);
        return this;
    }

    /**
     * Checks the graph.
     *
     * @throws IllegalArgumentException listing every unknown target, unreachable node and dead end
     */
    public Graph<S> build() {
        List<String> faults = new Wiring(nodes.keySet(), exits, errorEdges)
                .faults(Stream.of(retries, timeouts, undos)
                        .flatMap(setting -> setting.keySet().stream())
                        .toList());
        for (String field : reducers.keySet()) {
            JsonNode fields = type.schema().tree().path("properties");
            if (fields.isObject() && !fields.has(field)) {
                faults.add("a reducer names \"" + field + "\", which is not one of the state's fields "
                        + fields.propertyNames());
            }
        }
        if (!faults.isEmpty()) {
            throw new IllegalArgumentException(
                    "Graph \"" + name + "\" is not valid:\n- " + String.join("\n- ", faults));
        }
        Map<String, Definition.Vertex<S>> vertices = new LinkedHashMap<>();
        exits.forEach(exit -> vertices.put(exit.from(), vertex(exit)));
        return new Graph<>(new Definition<>(
                name, type, State.factory(type), vertices, Map.copyOf(reducers), timeout, maxVisits, snapshotEvery));
    }

    private Definition.Vertex<S> vertex(Exit<S> exit) {
        String node = exit.from();
        Definition.Action<S> action =
                nodes.getOrDefault(node, new Definition.Action<>(Definition.Kind.START, (state, run) -> state, null));
        return new Definition.Vertex<>(
                action,
                retries.getOrDefault(node, retry),
                timeouts.getOrDefault(node, action.kind() == Definition.Kind.GRAPH ? timeout : nodeTimeout),
                exit,
                errorEdges.get(node),
                undos.get(node));
    }

    private GraphBuilder<S> add(
            String node, Definition.Kind kind, Graph.@Nullable Node<S> code, @Nullable Definition<S> subgraph) {
        if (node.isBlank() || node.length() > 200 || node.equals(Graph.START) || node.equals(Graph.END)) {
            throw new IllegalArgumentException(
                    "A node's name has 1 to 200 characters and is neither START nor END: \"" + node + "\"");
        }
        return once(nodes, node, new Definition.Action<>(kind, code, subgraph), "a node");
    }

    private GraphBuilder<S> leave(Exit<S> exit) {
        exits.add(exit);
        return this;
    }

    private <V> GraphBuilder<S> once(Map<String, V> into, String key, V value, String what) {
        if (into.putIfAbsent(key, value) != null) {
            throw new IllegalArgumentException("Graph \"" + name + "\" already has " + what + " \"" + key + "\".");
        }
        return this;
    }

    private static <I, O> Flow<I, O> calling(Skill<I, O> skill) {
        String step = skill.spec().name();
        return Flow.of(
                step,
                skill.inputType(),
                skill.outputType(),
                (input, run) -> SkillCaller.call(run, step, skill, input).orThrow());
    }

    private static int positive(String what, int value) {
        if (value < 1) {
            throw new IllegalArgumentException(what + " must be at least 1, not " + value);
        }
        return value;
    }

    private static Duration positive(Duration limit) {
        if (limit.isNegative() || limit.isZero()) {
            throw new IllegalArgumentException("A timeout must be positive, not " + limit);
        }
        return limit;
    }
}
