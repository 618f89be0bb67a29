package dev.agentharness.graph;

import dev.agentharness.core.Flow;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.StateFlow;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.state.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import tools.jackson.core.type.TypeReference;

/**
 * A process of nodes that pass a state along edges. Each visit to a node is stored, as the difference that it made,
 * before the next begins. Immutable and thread-safe.
 *
 * <p>A node's own code may run again after a crash or for a retry, so it writes through a skill or {@code run.step}.
 *
 * @param <S> the state: a record or a bean
 */
public final class Graph<S> implements StateFlow<S> {
    public static final String START = "__start__";
    public static final String END = "__end__";

    /** A node's code. It returns the next state, and may change the one that it was given. */
    @FunctionalInterface
    public interface Node<S> {
        S apply(S state, RunContext run) throws Exception;
    }

    /** Chooses the next node. The choice is recorded with the node that precedes it. */
    @FunctionalInterface
    public interface Router<S> {
        String next(S state) throws Exception;
    }

    private final Definition<S> definition;

    private Graph(Definition<S> definition) {
        this.definition = definition;
    }

    public static <S> Builder<S> builder(String name, Class<S> state) {
        return new Builder<>(name, JsonType.of(state));
    }

    public static <S> Builder<S> builder(String name, TypeReference<S> state) {
        return new Builder<>(name, JsonType.of(state));
    }

    @Override
    public String name() {
        return definition.name();
    }

    @Override
    public JsonType<S> inputType() {
        return definition.type();
    }

    @Override
    public S run(S input, RunContext run) {
        return new Walk<>(definition, run).from(input);
    }

    /** Collects nodes and edges. Every node needs one way out: an edge or a branch. */
    public static final class Builder<S> {
        private final String name;
        private final JsonType<S> type;
        private final Map<String, Node<S>> nodes = new LinkedHashMap<>();
        private final Map<String, RetryPolicy> retries = new LinkedHashMap<>();
        private final List<Definition.Exit<S>> exits = new ArrayList<>();
        private RetryPolicy retry = RetryPolicy.of(4, Duration.ofSeconds(1));
        private int maxVisits = 100;
        private int snapshotEvery;

        private Builder(String name, JsonType<S> type) {
            this.name = name;
            this.type = type.asState();
        }

        public Builder<S> node(String nodeName, Node<S> node) {
            if (nodeName.isBlank() || nodeName.length() > 200 || nodeName.equals(START) || nodeName.equals(END)) {
                throw new IllegalArgumentException(
                        "A node's name has 1 to 200 characters and is neither START nor END: \"" + nodeName + "\"");
            }
            if (nodes.putIfAbsent(nodeName, node) != null) {
                throw new IllegalArgumentException("Graph \"" + name + "\" already has a node \"" + nodeName + "\".");
            }
            return this;
        }

        /** A node that runs an agent or any other flow: {@code input} reads from the state, {@code output} writes to it. */
        public <I, O> Builder<S> node(
                String nodeName, Flow<I, O> flow, Function<S, I> input, BiFunction<S, O, S> output) {
            return node(nodeName, (state, run) -> output.apply(state, run.call(flow.name(), flow, input.apply(state))));
        }

        public Builder<S> edge(String from, String to) {
            exits.add(new Definition.Exit<>(from, null, List.of(to)));
            return this;
        }

        /** A conditional edge: {@code router} returns one of {@code targets}, which may include {@link #END}. */
        public Builder<S> branch(String from, Router<S> router, String... targets) {
            exits.add(new Definition.Exit<>(from, router, List.of(targets)));
            return this;
        }

        /** For every node without a policy of its own. By default three retries, after 1, 2 and 4 seconds. */
        public Builder<S> retry(RetryPolicy policy) {
            retry = policy;
            return this;
        }

        public Builder<S> retry(String nodeName, RetryPolicy policy) {
            retries.put(nodeName, policy);
            return this;
        }

        /** How often one run may visit one node before it fails. By default 100. */
        public Builder<S> maxVisits(int visits) {
            maxVisits = positive("maxVisits", visits);
            return this;
        }

        /** Takes a snapshot after this many visits. By default they are spaced to stay under a quarter of the journal. */
        public Builder<S> snapshotEvery(int visits) {
            snapshotEvery = positive("snapshotEvery", visits);
            return this;
        }

        /**
         * Checks the graph.
         *
         * @throws IllegalArgumentException listing every unknown target, unreachable node and dead end
         */
        public Graph<S> build() {
            List<String> faults = Wiring.faults(nodes.keySet(), exits, retries.keySet());
            if (!faults.isEmpty()) {
                throw new IllegalArgumentException(
                        "Graph \"" + name + "\" is not valid:\n- " + String.join("\n- ", faults));
            }
            Map<String, Definition.Vertex<S>> vertices = new HashMap<>();
            for (Definition.Exit<S> exit : exits) {
                Node<S> node = nodes.getOrDefault(exit.from(), (state, run) -> state);
                vertices.put(
                        exit.from(), new Definition.Vertex<>(node, retries.getOrDefault(exit.from(), retry), exit));
            }
            return new Graph<>(
                    new Definition<>(name, type, State.factory(type), Map.copyOf(vertices), maxVisits, snapshotEvery));
        }

        private static int positive(String what, int value) {
            if (value < 1) {
                throw new IllegalArgumentException(what + " must be at least 1, not " + value);
            }
            return value;
        }
    }
}
