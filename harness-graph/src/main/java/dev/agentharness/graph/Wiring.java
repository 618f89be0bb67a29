package dev.agentharness.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds what is wrong with a graph's nodes and edges. */
final class Wiring {
    private final Set<String> nodes;
    private final List<? extends Exit<?>> exits;
    private final Map<String, List<String>> forward = new HashMap<>();
    private final Map<String, List<String>> backward = new HashMap<>();
    private final List<String> faults = new ArrayList<>();

    Wiring(
            Set<String> nodes,
            List<? extends Exit<?>> exits,
            Map<String, ? extends Definition.ErrorEdge<?>> errorEdges) {
        this.nodes = nodes;
        this.exits = exits;
        for (Exit<?> exit : exits) {
            if (forward.containsKey(exit.from())) {
                faults.add("\"" + exit.from() + "\" has more than one way out; use branch(...) or parallel(...)");
            }
            connect(
                    exit.from(),
                    Stream.concat(exit.targets().stream(), exit.meeting().stream())
                            .toList());
        }
        errorEdges.forEach((from, edge) -> connect(from, List.of(edge.target())));
    }

    private void connect(String from, List<String> targets) {
        if (!nodes.contains(from) && !from.equals(Graph.START)) {
            faults.add("an edge starts at \"" + from + "\", which is not a node");
        }
        forward.computeIfAbsent(from, any -> new ArrayList<>()).addAll(targets);
        for (String target : targets) {
            backward.computeIfAbsent(target, any -> new ArrayList<>()).add(from);
            if (!nodes.contains(target) && !target.equals(Graph.END)) {
                faults.add("an edge from \"" + from + "\" leads to \"" + target + "\", which is not a node");
            }
        }
    }

    /** {@code configured} are the names that settings refer to. */
    List<String> faults(List<String> configured) {
        Set<String> left = exits.stream()
                .filter(exit -> !exit.targets().isEmpty())
                .map(Exit::from)
                .collect(Collectors.toSet());
        if (!left.contains(Graph.START)) {
            faults.add("there is no edge from Graph.START");
        }
        Set<String> reached = reach(List.of(Graph.START), forward, Set.of());
        Set<String> ending = reach(List.of(Graph.END), backward, Set.of());
        nodes.stream()
                .filter(node -> !reached.contains(node))
                .forEach(node -> faults.add("\"" + node + "\" cannot be reached from START"));
        nodes.stream()
                .filter(node -> !ending.contains(node) || !left.contains(node))
                .forEach(node -> faults.add("\"" + node + "\" is a dead end: no path leads from it to END"));
        configured.stream()
                .filter(node -> !nodes.contains(node))
                .forEach(node -> faults.add("a setting names \"" + node + "\", which is not a node"));
        List<? extends Exit<?>> forks =
                exits.stream().filter(exit -> exit.meeting().isPresent()).toList();
        forks.forEach(fork -> checkFork(fork, forks));
        return faults;
    }

    private void checkFork(Exit<?> fork, List<? extends Exit<?>> forks) {
        String join = fork.meeting().orElseThrow();
        // A branch also ends at the join of any fork around its own.
        Set<String> joins = forks.stream()
                .filter(other -> other == fork
                        || reach(
                                        other.targets(),
                                        forward,
                                        Set.of(other.meeting().orElseThrow()))
                                .contains(fork.from()))
                .map(other -> other.meeting().orElseThrow())
                .collect(Collectors.toSet());
        Set<String> inside = reach(
                fork.targets(),
                forward,
                Stream.concat(joins.stream(), Stream.of(fork.from())).collect(Collectors.toSet()));
        if (Set.copyOf(fork.targets()).size() < fork.targets().size()) {
            faults.add("the parallel branches after \"" + fork.from() + "\" name a node twice");
        }
        if (!inside.contains(join)) {
            faults.add("no branch after \"" + fork.from() + "\" leads to its join \"" + join + "\"");
        }
        if (inside.contains(fork.from()) && !joins.contains(fork.from())) {
            faults.add("a branch after \"" + fork.from() + "\" leads back to it without passing the join \"" + join
                    + "\"");
        }
    }

    /** Includes the {@code stops} that are reached, but nothing beyond them. */
    private static Set<String> reach(List<String> from, Map<String, List<String>> edges, Set<String> stops) {
        Set<String> seen = new HashSet<>(from);
        for (Deque<String> open = new ArrayDeque<>(seen); !open.isEmpty(); ) {
            String node = open.remove();
            if (!stops.contains(node)) {
                edges.getOrDefault(node, List.of()).stream().filter(seen::add).forEach(open::add);
            }
        }
        return seen;
    }
}
