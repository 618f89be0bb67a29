package dev.agentharness.config;

import dev.agentharness.core.Flow;
import dev.agentharness.core.json.Json;
import dev.agentharness.graph.Graph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Builds the flows of one tree, each once, and notes what each is made from. */
final class Assembly {
    private static final List<String> KINDS = List.of("agents", "pipelines", "orchestrators", "graphs");
    private static final int MAX_DEPTH = 100;

    /** A flow, and the part of the tree from which it can be built again. */
    record Built(Flow<?, ?> flow, ObjectNode source) {}

    private record Subgraph(String name, StateSchema state) {}

    final Parts parts;
    private final Element root;
    private final Map<String, Element> declared = new LinkedHashMap<>();
    private final Map<String, Supplier<Built>> built = new HashMap<>();
    private final Map<Subgraph, Supplier<Graph<JsonNode>>> subgraphs = new HashMap<>();
    private final List<String> open = new ArrayList<>();
    private ObjectNode source = Json.object();

    private Assembly(Element root, Parts parts) {
        this.root = root;
        this.parts = parts;
    }

    static Map<String, Built> build(Element root, Parts parts) {
        Assembly assembly = new Assembly(root, parts);
        Mistakes mistakes = new Mistakes();
        KINDS.forEach(
                kind -> root.get(kind).children().forEach(flow -> mistakes.attempt(() -> assembly.declare(flow))));
        Map<String, Built> flows = new LinkedHashMap<>();
        assembly.declared.forEach((name, flow) -> mistakes.attempt(() -> flows.put(name, assembly.built(flow, flow))));
        mistakes.throwIfAny();
        return flows;
    }

    /** Any flow of the file, or one from Java. */
    Flow<?, ?> flow(Element reference) {
        Element flow = declared.get(reference.among(
                "flow",
                Stream.concat(declared.keySet().stream(), parts.flows().keySet().stream())
                        .toList()));
        if (flow == null) {
            return reference.lookUp("flow", parts.flows());
        }
        Built inner = built(flow, reference);
        inner.source()
                .forEachEntry((kind, entries) -> source.withObjectProperty(kind).setAll((ObjectNode) entries));
        return inner.flow();
    }

    /** A graph that works on the state of the one that holds it, and so is built and checked against that state. */
    Graph<JsonNode> subgraph(Element reference, StateSchema state) {
        Element graph =
                use("graphs", reference.among("graph", root.get("graphs").keys()));
        return once(
                subgraphs,
                new Subgraph(graph.key(), state),
                () -> inside(graph, reference, () -> new Graphs(this, graph, state).build()));
    }

    /** The prompt that an agent or a node names, checked against the variables beside it. */
    Optional<Prompt> prompt(Element user) {
        if (user.find("prompt").isEmpty()) {
            user.refuse("needs a \"prompt\"", "variables");
            return Optional.empty();
        }
        Prompt prompt = new Prompt(use(
                        "prompts",
                        user.get("prompt").among("prompt", root.get("prompts").keys()))
                .get("text")
                .text());
        prompt.check(user.get("variables"));
        return Optional.of(prompt);
    }

    private void declare(Element flow) {
        Element other = declared.putIfAbsent(flow.key(), flow);
        if (other != null || parts.flows().containsKey(flow.key())) {
            throw flow.mistake("this name is taken by " + (other == null ? "a flow from Java" : other.path()));
        }
    }

    private Built built(Element flow, Element reference) {
        return once(built, flow.key(), () -> {
            ObjectNode outer = source;
            source = Json.object();
            try {
                return new Built(inside(flow, reference, () -> create(flow)), source);
            } finally {
                source = outer;
            }
        });
    }

    /** Remembers mistakes too. Else a part that is used twice at each level would double the work with each. */
    private static <K, T> T once(Map<K, Supplier<T>> outcomes, K key, Supplier<T> builder) {
        if (!outcomes.containsKey(key)) {
            try {
                T result = builder.get();
                outcomes.put(key, () -> result);
            } catch (DefinitionException e) {
                outcomes.put(key, () -> {
                    throw e;
                });
            }
        }
        return outcomes.get(key).get();
    }

    private Flow<?, ?> create(Element flow) {
        String kind = KINDS.stream()
                .filter(each -> root.get(each).value().has(flow.key()))
                .findFirst()
                .orElseThrow();
        use(kind, flow.key());
        return switch (kind) {
            case "agents" -> Agents.build(this, flow);
            case "pipelines" -> Pipelines.build(parts, flow);
            case "orchestrators" -> Orchestrators.build(this, flow);
            default -> new Graphs(this, flow, new StateSchema(flow.get("state"))).build();
        };
    }

    private <T> T inside(Element flow, Element reference, Supplier<T> builder) {
        if (open.contains(flow.key())) {
            throw reference.mistake("a flow cannot contain itself: " + String.join(" > ", open) + " > " + flow.key());
        }
        if (open.size() == MAX_DEPTH) {
            throw reference.mistake("flows are nested deeper than the limit of " + MAX_DEPTH);
        }
        open.add(flow.key());
        try {
            return flow.building(builder);
        } finally {
            open.remove(flow.key());
        }
    }

    private Element use(String kind, String name) {
        Element entry = root.get(kind).get(name);
        source.withObjectProperty(kind).set(name, entry.value());
        return entry;
    }
}
