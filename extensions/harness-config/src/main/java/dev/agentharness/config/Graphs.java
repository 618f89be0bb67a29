package dev.agentharness.config;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.Flow;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.Graph;
import dev.agentharness.graph.GraphBuilder;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Builds one entry of {@code graphs}: its settings and nodes. {@link Edges} adds the ways between them. */
final class Graphs {
    private static final String RESULT = "result";
    private static final Duration DEFAULT_EXPIRY = Duration.ofDays(7);

    private final Assembly assembly;
    private final Element graph;
    private final StateSchema state;
    private final GraphBuilder<JsonNode> builder;

    Graphs(Assembly assembly, Element graph, StateSchema state) {
        this.assembly = assembly;
        this.graph = graph;
        this.state = state;
        this.builder = Graph.builder(graph.key(), state.type);
    }

    Graph<JsonNode> build() {
        Edges edges = new Edges(builder, state, graph.get("nodes").keys());
        Mistakes mistakes = new Mistakes();
        mistakes.attempt(() -> edges.next(Graph.START, graph.get("start")));
        for (Element node : graph.get("nodes").children()) {
            mistakes.attempt(() -> node.building(() -> node(node)));
            mistakes.attempt(() -> edges.next(node.key(), node.get("next")));
            mistakes.attempt(() -> node.find("onError").ifPresent(onError -> edges.onError(node.key(), onError)));
        }
        graph.get("reducers").children().forEach(reducer -> mistakes.attempt(() -> reducer(reducer)));
        mistakes.throwIfAny();
        graph.find("retry").map(Element::retry).ifPresent(builder::retry);
        graph.find("nodeTimeout").map(Element::duration).ifPresent(builder::nodeTimeout);
        graph.find("timeout").map(Element::duration).ifPresent(builder::timeout);
        graph.find("maxVisits").map(Element::integer).ifPresent(builder::maxVisits);
        return builder.build();
    }

    private GraphBuilder<JsonNode> node(Element node) {
        String name = node.key();
        if (name.equals(Edges.END)) {
            throw node.mistake("END is where a graph ends, and no node's name");
        }
        Optional<Element> work = node.oneOf("skill", "agent", "flow", "subgraph", "person");
        String kind = work.map(Element::key).orElse("set");
        if (!Set.of("skill", "agent", "flow").contains(kind)) {
            node.refuse("is for a skill, an agent or a flow", "input", "prompt", "variables");
        }
        switch (kind) {
            case "skill" -> skill(node, assembly.parts.skill(work.orElseThrow()));
            case "agent", "flow" -> flow(node, assembly.flow(work.orElseThrow()));
            case "person" -> person(node, work.orElseThrow());
            case "subgraph" -> {
                node.refuse("a subgraph sets the state itself", "set");
                builder.subgraph(name, assembly.subgraph(work.orElseThrow(), state));
            }
            default -> {
                UnaryOperator<JsonNode> set = state.setter(node.get("set"));
                builder.node(name, (before, run) -> set.apply(before));
            }
        }
        node.find("retry").ifPresent(retry -> builder.retry(name, retry.retry()));
        node.find("timeout").ifPresent(timeout -> builder.nodeTimeout(name, timeout.duration()));
        node.find("compensate").ifPresent(undo -> compensate(name, undo));
        return builder;
    }

    private <I, O> void skill(Element node, Skill<I, O> skill) {
        builder.node(
                node.key(),
                skill,
                input(node, skill.inputType(), skill.inputSchema()),
                output(node, skill.outputType(), skill.outputSchema()));
    }

    private <I, O> void flow(Element node, Flow<I, O> flow) {
        if (flow instanceof Agent) {
            node.refuse(
                    "leaves out the time inside an agent; set its maxSteps, or its model's totalTimeout", "timeout");
        }
        builder.node(
                node.key(),
                flow,
                input(node, flow.inputType(), flow.inputType().schema()),
                output(node, flow.outputType(), flow.outputType().schema()));
    }

    private void person(Element node, Element person) {
        node.refuse("has no effect on a question; use \"expiry\", and \"onError\" to ask again", "timeout", "retry");
        Mapping question = Mapping.of(person.get("question"), Map.of(StateSchema.VARIABLE, state.shape));
        JsonType<JsonNode> answer = JsonType.of(person.get("answer").schema());
        builder.person(
                node.key(),
                before -> question.apply(Map.of(StateSchema.VARIABLE, before)),
                answer,
                person.find("expiry").map(Element::duration).orElse(DEFAULT_EXPIRY),
                output(node, answer, answer.schema()));
    }

    private void compensate(String node, Element undo) {
        Element by = undo.oneOf("skill", "flow").orElseThrow(() -> undo.mistake("needs \"skill\" or \"flow\""));
        if (by.key().equals("skill")) {
            compensate(node, undo, assembly.parts.skill(by));
        } else {
            compensate(node, undo, assembly.flow(by));
        }
    }

    private <I> void compensate(String node, Element undo, Skill<I, ?> skill) {
        builder.compensate(node, skill, input(undo, skill.inputType(), skill.inputSchema()));
    }

    private <I> void compensate(String node, Element undo, Flow<I, ?> flow) {
        builder.compensate(
                node, flow, input(undo, flow.inputType(), flow.inputType().schema()));
    }

    private <I> Function<JsonNode, I> input(Element node, JsonType<I> type, JsonSchema schema) {
        node.oneOf("input", "prompt");
        Optional<Prompt> prompt = assembly.prompt(node);
        if (prompt.isEmpty()) {
            return Mapping.input(node.required("input"), StateSchema.VARIABLE, state.shape, type, schema);
        }
        if (!Shape.of(schema).is("string")) {
            throw node.get("prompt").mistake("gives text, which this node does not take");
        }
        Mapping variables = Mapping.of(node.get("variables"), Map.of(StateSchema.VARIABLE, state.shape));
        return before -> type.fromTree(JsonNodeFactory.instance.stringNode(
                prompt.get().render(variables.apply(Map.of(StateSchema.VARIABLE, before)))));
    }

    private <O> BiFunction<JsonNode, O, JsonNode> output(Element node, JsonType<O> type, JsonSchema schema) {
        BiFunction<JsonNode, JsonNode, JsonNode> set = state.setter(node.get("set"), RESULT, Shape.of(schema));
        return (before, result) -> set.apply(before, type.toTree(result));
    }

    private void reducer(Element reducer) {
        Shape field = state.shape.field(reducer.keyAmong("field", state.shape.fields()));
        Mapping mapping = Mapping.of(reducer, Map.of("before", field, "merged", field, "branch", field));
        JsonNode none = field.whenMissing();
        builder.reducer(
                reducer.key(),
                JsonType.of(JsonNode.class),
                (before, merged, branch) -> state.fitted(
                        reducer.key(),
                        mapping.apply(Map.of(
                                "before",
                                requireNonNullElse(before, none),
                                "merged",
                                requireNonNullElse(merged, none),
                                "branch",
                                requireNonNullElse(branch, none)))));
    }
}
