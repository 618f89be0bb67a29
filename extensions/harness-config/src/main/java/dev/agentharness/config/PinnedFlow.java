package dev.agentharness.config;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.Step;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.Graph;
import dev.agentharness.graph.GraphFlow;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** A flow from a file. A run's first step records its definition, and the run keeps to that whatever the file becomes. */
class PinnedFlow implements Flow<JsonNode, JsonNode> {
    private static final String STEP = "definition";
    private static final Step<Edition.Pin> PIN =
            Step.of(STEP, Effect.READ_ONLY, Edition.Pin.class).label(STEP).retry(RetryPolicy.none());

    private final String name;
    private final Supplier<Edition> edition;

    /** Serves the runs that are left once a reload has removed the flow. */
    private final Edition.Current first;

    private PinnedFlow(String name, Supplier<Edition> edition) {
        this.name = name;
        this.edition = edition;
        this.first = edition.get().current(name);
    }

    static PinnedFlow of(String name, Supplier<Edition> edition) {
        return edition.get().current(name).flow() instanceof Graph
                ? new OfGraph(name, edition)
                : new PinnedFlow(name, edition);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public JsonType<JsonNode> inputType() {
        return latest().input();
    }

    @Override
    public JsonType<JsonNode> outputType() {
        return latest().output();
    }

    @Override
    public JsonNode run(JsonNode input, RunContext run) throws Exception {
        Edition.Pin pin = run.step(PIN, step -> edition.get().current(name).pin());
        Flow<?, ?> flow;
        try {
            flow = pinned(pin);
        } catch (DefinitionException e) {
            throw run.checkpoints().changedCode(e.getMessage());
        }
        return runAsJson(flow, input, run);
    }

    Flow<?, ?> pinned(Edition.Pin pin) {
        return edition.get().pinned(name, pin);
    }

    final Edition.Current latest() {
        return edition.get().flows.getOrDefault(name, first);
    }

    /** In the caller's own scope, where an agent sees its conversation and a graph's changes add up to its output. */
    static <I, O> JsonNode runAsJson(Flow<I, O> flow, JsonNode input, RunContext run) throws Exception {
        // The stored input was checked but not mended, so "3" is still text there.
        I mended = flow.inputType().validate(flow.inputType().fromTree(input));
        return flow.outputType().toTree(flow.run(mended, run));
    }

    private static final class OfGraph extends PinnedFlow implements GraphFlow<JsonNode> {
        OfGraph(String name, Supplier<Edition> edition) {
            super(name, edition);
        }

        @Override
        public Graph<JsonNode> graph() {
            return asGraph(latest().flow());
        }

        @Override
        public Graph<JsonNode> graphOf(RunHandle<?> run) {
            return run.history().stream()
                    .filter(event ->
                            event.type() == EventType.STEP_DONE && event.path().equals(STEP))
                    .findFirst()
                    .map(event -> pinned(event.value(Edition.Pin.class)))
                    .orElseGet(this::graph);
        }

        @Override
        Graph<JsonNode> pinned(Edition.Pin pin) {
            return asGraph(super.pinned(pin));
        }

        @SuppressWarnings("unchecked") // A graph from a file has JSON for its state.
        private Graph<JsonNode> asGraph(Flow<?, ?> flow) {
            if (!(flow instanceof Graph)) {
                throw new DefinitionException(
                        "\"" + name() + "\" is a graph in one version of the file and not in another");
            }
            return (Graph<JsonNode>) flow;
        }
    }
}
