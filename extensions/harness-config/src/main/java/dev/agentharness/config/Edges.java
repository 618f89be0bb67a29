package dev.agentharness.config;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.Graph;
import dev.agentharness.graph.GraphBuilder;
import dev.agentharness.graph.NodeFailure;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Turns {@code start}, {@code next} and {@code onError} into a graph's edges. */
final class Edges {
    static final String END = "END";
    private static final int DEFAULT_AT_ONCE = 8;

    private record Choice(Predicate<JsonNode> when, String to) {}

    private final GraphBuilder<JsonNode> builder;
    private final StateSchema state;
    private final List<String> targets;

    Edges(GraphBuilder<JsonNode> builder, StateSchema state, List<String> nodes) {
        this.builder = builder;
        this.state = state;
        this.targets = Stream.concat(nodes.stream(), Stream.of(END)).toList();
    }

    void next(String from, Element next) {
        if (next.value().isArray()) {
            branch(from, next.children());
        } else if (!next.value().isObject()) {
            builder.edge(from, target(next));
        } else if (next.oneOf("parallel", "forEach")
                .orElseThrow(() -> next.mistake("needs \"parallel\" or \"forEach\""))
                .key()
                .equals("parallel")) {
            parallel(from, next);
        } else {
            fanOut(from, next);
        }
    }

    void onError(String node, Element onError) {
        JsonType<NodeFailure> failure = JsonType.of(NodeFailure.class);
        BiFunction<JsonNode, JsonNode, JsonNode> set =
                state.setter(onError.get("set"), "error", Shape.of(failure.schema()));
        builder.onError(node, target(onError), (before, error) -> set.apply(before, failure.toTree(error)));
    }

    private void branch(String from, List<Element> written) {
        Element last = written.get(written.size() - 1);
        last.refuse("the last choice is taken when no other is, so it has no condition; add one that has none", "when");
        written.subList(0, written.size() - 1).forEach(choice -> choice.required("when"));
        List<Choice> choices = written.stream().map(this::choice).toList();
        builder.branch(
                from,
                now -> taken(choices, now).findFirst().orElseThrow(),
                choices.stream().map(Choice::to).distinct().toArray(String[]::new));
    }

    private void parallel(String from, Element next) {
        next.refuse("is for \"forEach\"", "as", "to", "maxAtOnce");
        List<Choice> choices =
                next.get("parallel").children().stream().map(this::choice).toList();
        List<String> branches = choices.stream().map(Choice::to).toList();
        if (next.get("parallel").value().findValues("when").isEmpty()) {
            builder.parallel(from, branches, target(next.get("join")));
        } else {
            builder.parallel(from, now -> taken(choices, now).toList(), branches, target(next.get("join")));
        }
    }

    private void fanOut(String from, Element next) {
        String field = next.required("as").among("field", state.shape.fields());
        builder.fanOut(
                from,
                Expression.list(next.get("forEach"), StateSchema.VARIABLE, state.shape),
                (JsonNode before, JsonNode item) ->
                        state.with(before, Json.object().set(field, item)),
                target(next.required("to")),
                target(next.get("join")),
                next.find("maxAtOnce").map(Element::integer).orElse(DEFAULT_AT_ONCE));
    }

    private static Stream<String> taken(List<Choice> choices, JsonNode now) {
        return choices.stream().filter(choice -> choice.when().test(now)).map(Choice::to);
    }

    private Choice choice(Element choice) {
        return new Choice(
                choice.find("when")
                        .map(when -> Expression.condition(when, StateSchema.VARIABLE, state.shape))
                        .orElse(now -> true),
                target(choice));
    }

    /** A node's name, alone or under {@code to}. */
    private String target(Element written) {
        String name = written.find("to").orElse(written).among("node", targets);
        return name.equals(END) ? Graph.END : name;
    }
}
