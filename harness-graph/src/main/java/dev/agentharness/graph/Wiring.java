package dev.agentharness.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds what is wrong with a graph's nodes and edges. */
final class Wiring {
    private Wiring() {}

    static <S> List<String> faults(Set<String> nodes, List<Definition.Exit<S>> exits, Set<String> configured) {
        List<String> faults = new ArrayList<>();
        Map<String, List<String>> forward = new HashMap<>();
        Map<String, List<String>> backward = new HashMap<>();
        for (Definition.Exit<S> exit : exits) {
            if (!nodes.contains(exit.from()) && !exit.from().equals(Graph.START)) {
                faults.add("an edge starts at \"" + exit.from() + "\", which is not a node");
            }
            if (forward.containsKey(exit.from())) {
                faults.add("\"" + exit.from() + "\" has more than one way out; use branch(...) to choose between them");
            }
            forward.computeIfAbsent(exit.from(), from -> new ArrayList<>()).addAll(exit.targets());
            for (String target : exit.targets()) {
                backward.computeIfAbsent(target, to -> new ArrayList<>()).add(exit.from());
                if (!nodes.contains(target) && !target.equals(Graph.END)) {
                    faults.add("an edge from \"" + exit.from() + "\" leads to \"" + target + "\", which is not a node");
                }
            }
        }
        if (forward.getOrDefault(Graph.START, List.of()).isEmpty()) {
            faults.add("there is no edge from Graph.START");
        }
        Set<String> reached = reach(Graph.START, forward);
        Set<String> ending = reach(Graph.END, backward);
        nodes.stream()
                .filter(node -> !reached.contains(node))
                .forEach(node -> faults.add("\"" + node + "\" cannot be reached from START"));
        nodes.stream()
                .filter(node -> !ending.contains(node))
                .forEach(node -> faults.add("\"" + node + "\" is a dead end: no path leads from it to END"));
        configured.stream()
                .filter(node -> !nodes.contains(node))
                .forEach(node -> faults.add("a setting names \"" + node + "\", which is not a node"));
        return faults;
    }

    private static Set<String> reach(String from, Map<String, List<String>> edges) {
        Set<String> seen = new HashSet<>(Set.of(from));
        for (Deque<String> open = new ArrayDeque<>(seen); !open.isEmpty(); ) {
            edges.getOrDefault(open.remove(), List.of()).stream()
                    .filter(seen::add)
                    .forEach(open::add);
        }
        return seen;
    }
}
