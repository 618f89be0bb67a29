package dev.agentharness.graph;

import dev.agentharness.core.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Draws a graph as JSON, and that JSON as Mermaid. */
final class Diagram {
    /** What a run has done, by node and by edge. */
    record Colours(Map<String, String> statuses, Map<String, Integer> visits, Set<Edge> taken) {}

    record Edge(String from, String to, boolean onError) {}

    private Diagram() {}

    static JsonNode json(Definition<?> graph, @Nullable Colours colours) {
        return json(graph, colours, "");
    }

    private static JsonNode json(Definition<?> graph, @Nullable Colours colours, String prefix) {
        ObjectNode json = Json.object().put("name", graph.name());
        ArrayNode nodes = json.putArray("nodes");
        ArrayNode edges = json.putArray("edges");
        graph.vertices().forEach((id, vertex) -> {
            ObjectNode node = nodes.addObject()
                    .put("id", id)
                    .put("kind", vertex.action().kind().name().toLowerCase(Locale.ROOT));
            if (vertex.action().subgraph() != null) {
                node.set("graph", json(vertex.action().subgraph(), colours, prefix + id + "/"));
            }
            Exit<?> exit = vertex.exit();
            for (String target : new LinkedHashSet<>(exit.targets())) {
                ObjectNode edge =
                        edges.addObject().put("from", id).put("to", target).put("kind", kind(exit));
                exit.meeting().ifPresent(join -> edge.put(Exit.JOIN, join));
            }
            if (vertex.onError() != null) {
                edges.addObject()
                        .put("from", id)
                        .put("to", vertex.onError().target())
                        .put("kind", "error");
            }
        });
        nodes.addObject().put("id", Graph.END).put("kind", "end");
        if (colours != null) {
            for (JsonNode node : nodes) {
                String id = prefix + node.get("id").asString();
                ((ObjectNode) node)
                        .put("visits", colours.visits().getOrDefault(id, 0))
                        .put("status", colours.statuses().getOrDefault(id, "none"));
            }
            edges.forEach(edge -> ((ObjectNode) edge)
                    .put(
                            "taken",
                            colours.taken()
                                    .contains(new Edge(
                                            prefix + edge.get("from").asString(),
                                            prefix + edge.get("to").asString(),
                                            edge.get("kind").asString().equals("error")))));
        }
        return json;
    }

    private static String kind(Exit<?> exit) {
        return exit instanceof Exit.Plain
                ? "plain"
                : exit instanceof Exit.Conditional
                        ? "conditional"
                        : exit instanceof Exit.Parallel ? "parallel" : "fan-out";
    }

    static String mermaid(JsonNode graph) {
        // Names go in quoted labels alone, so that none can be taken for syntax.
        Map<String, String> ids = new HashMap<>();
        List<String> lines = new ArrayList<>();
        for (JsonNode node : graph.get("nodes")) {
            String id = "n" + ids.size();
            ids.put(node.get("id").asString(), id);
            String label = "\"" + escape(node.get("id").asString()) + "\"";
            String status = node.path("status").asString("none");
            lines.add(id
                    + switch (node.get("kind").asString()) {
                        case "start", "end" -> "([\"" + node.get("kind").asString() + "\"])";
                        case "person" -> "[/" + label + "/]";
                        case "graph", "flow" -> "[[" + label + "]]";
                        default -> "[" + label + "]";
                    }
                    + (status.equals("none") ? "" : ":::" + status));
        }
        List<String> taken = new ArrayList<>();
        JsonNode edges = graph.get("edges");
        for (int i = 0; i < edges.size(); i++) {
            JsonNode edge = edges.get(i);
            lines.add(ids.get(edge.get("from").asString())
                    + switch (edge.get("kind").asString()) {
                        case "plain" -> " --> ";
                        case "conditional" -> " -.-> ";
                        case "parallel" -> " ==> ";
                        case "fan-out" -> " ==>|each| ";
                        default -> " -.->|error| ";
                    }
                    + ids.get(edge.get("to").asString()));
            if (edge.path("taken").asBoolean(false)) {
                taken.add(String.valueOf(i));
            }
        }
        if (graph.get("nodes").get(0).has("status")) {
            lines.add("classDef done fill:#d3f0dc,color:#14301d");
            lines.add("classDef failed fill:#f9d6d3,color:#451410");
            lines.add("classDef current fill:#fdeec0,color:#3d3008");
        }
        if (!taken.isEmpty()) {
            lines.add("linkStyle " + String.join(",", taken) + " stroke:#2b8a4b,stroke-width:3px");
        }
        return "flowchart TD\n  " + String.join("\n  ", lines) + "\n";
    }

    private static String escape(String name) {
        return name.codePoints()
                .mapToObj(c ->
                        Character.isLetterOrDigit(c) || " _-".indexOf(c) >= 0 ? Character.toString(c) : "#" + c + ";")
                .collect(Collectors.joining());
    }
}
