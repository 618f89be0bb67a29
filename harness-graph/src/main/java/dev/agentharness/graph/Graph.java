package dev.agentharness.graph;

import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.json.JsonType;
import java.util.List;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

/**
 * A process of nodes that pass a state along edges. Each visit to a node is stored, as the difference that it made,
 * before the next begins. Immutable and thread-safe.
 *
 * <p>A node's own code may run again after a crash or for a retry, so it writes through a skill or {@code run.step}.
 *
 * @param <S> the state: a record or a bean
 */
public final class Graph<S> implements GraphFlow<S> {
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

    /** Combines what parallel branches made of one field. For a counter: {@code merged + branch - before}. */
    @FunctionalInterface
    public interface Reducer<T> {
        /**
         * Called for the second and each later branch that changed the field, in declared order.
         *
         * @param before the value when the branches began
         * @param merged the result of the earlier branches
         */
        T reduce(T before, T merged, T branch);
    }

    final Definition<S> definition;

    Graph(Definition<S> definition) {
        this.definition = definition;
    }

    public static <S> GraphBuilder<S> builder(String name, Class<S> state) {
        return builder(name, JsonType.of(state));
    }

    public static <S> GraphBuilder<S> builder(String name, TypeReference<S> state) {
        return builder(name, JsonType.of(state));
    }

    public static <S> GraphBuilder<S> builder(String name, JsonType<S> state) {
        return new GraphBuilder<>(name, state.asState());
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
    public Graph<S> graph() {
        return this;
    }

    @Override
    public S run(S input, RunContext run) {
        return new Walk<>(definition, run, definition.states().apply(input), definition.timeout(), List.of())
                .toEnd()
                .state()
                .value();
    }

    /** What a run of this graph has done so far. */
    public GraphHistory<S> history(RunHandle<?> run) {
        return new GraphHistory<>(definition, run);
    }

    /** The nodes and edges as a Mermaid flowchart. */
    public String toMermaid() {
        return Diagram.mermaid(toJson());
    }

    /** The nodes and edges, as {@code {name, nodes: [{id, kind}], edges: [{from, to, kind}]}}. */
    public JsonNode toJson() {
        return Diagram.json(definition, null);
    }
}
