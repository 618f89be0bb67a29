package dev.agentharness.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.graph.Graph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Times chains of 200 and 2,000 nodes that each append 1 KB, and adds up what they store. */
public final class Growth {
    private static final int ROUNDS = 21;

    private Growth() {}

    public static void main(String[] args) {
        RunStore store = Main.store(args[0]);
        try (HarnessRuntime runtime = HarnessRuntime.builder().store(store).build()) {
            Map<Integer, Graph<Main.Chain>> graphs =
                    new TreeMap<>(Map.of(200, Main.chain(200), 2_000, Main.chain(2_000)));
            Map<Integer, List<Long>> nanos = new HashMap<>();
            for (int round = 0; round < ROUNDS; round++) {
                for (var graph : graphs.entrySet()) {
                    long start = System.nanoTime();
                    Main.Chain chain = runtime.run(
                                    graph.getValue(),
                                    new Main.Chain(List.of()),
                                    RunOptions.id(graph.getKey() + "-" + round))
                            .output();
                    nanos.computeIfAbsent(graph.getKey(), any -> new ArrayList<>())
                            .add(System.nanoTime() - start);
                    Work.expectChain(graph.getKey(), chain.items());
                }
            }
            for (int nodes : graphs.keySet()) {
                long bytes = store
                        .entries(store.find("", nodes + "-0").orElseThrow().uid(), 0, 10_000)
                        .stream()
                        .mapToLong(entry -> entry.payloadBytes()
                                + entry.path().length()
                                + entry.label().length())
                        .sum();
                System.out.printf(
                        Locale.ROOT,
                        "| %s | %,d | %.1f | %.2f |%n",
                        args[0],
                        nodes,
                        requireNonNull(nanos.get(nodes)).stream()
                                        .sorted()
                                        .toList()
                                        .get(ROUNDS / 2)
                                / 1e6,
                        bytes / (nodes * 1024.0));
            }
        }
    }
}
