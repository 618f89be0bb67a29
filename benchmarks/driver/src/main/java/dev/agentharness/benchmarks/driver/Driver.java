package dev.agentharness.benchmarks.driver;

import dev.agentharness.benchmarks.common.Table;
import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.benchmarks.driver.SideBySide.Shape;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Arguments: the benchmarks folder, and {@code all} or some of the workloads, with commas between them. */
public final class Driver {
    private static final List<String> WORKLOADS = List.of(
            "loop",
            "graph",
            "durable",
            "bytes",
            "burst",
            "start",
            "growth",
            "wide",
            "waiting",
            "figures",
            "deadlock",
            "plan");
    private static final String[] LOOPS = {
        "langchain4j", "langchain4j apache", "harness loop memory", "harness loop sqlite"
    };
    private static final String[] DURABLE = {"dbos", "harness chain postgres", "harness chain sqlite"};

    private final Lab lab;

    private Driver(Lab lab) {
        this.lab = lab;
    }

    public static void main(String[] args) throws Exception {
        try (Lab lab = new Lab(Path.of(args[0]))) {
            System.out.println(lab.describe());
            for (String workload : args[1].equals("all") ? WORKLOADS : List.of(args[1].split(",", -1))) {
                new Driver(lab).run(workload);
            }
        }
    }

    private void run(String workload) throws Exception {
        switch (workload) {
            case "loop" ->
                SideBySide.compare(
                        lab,
                        25_000,
                        List.of(new Shape(8, 1, 1), new Shape(50, 1, 1), new Shape(8, 1, 16)),
                        LOOPS[0],
                        LOOPS[1],
                        "floor",
                        LOOPS[2],
                        LOOPS[3],
                        "harness loop-write sqlite");
            case "graph" ->
                SideBySide.compare(
                        lab, 8_000, List.of(new Shape(20, 0, 1)), "alibaba", "langgraph4j", "harness chain memory");
            case "durable" ->
                SideBySide.compare(
                        lab,
                        15_000,
                        List.of(new Shape(20, 0, 1), new Shape(20, 0, 64), new Shape(200, 0, 1), new Shape(200, 0, 64)),
                        DURABLE);
            case "bytes" -> bytes();
            case "burst" -> burst();
            case "start" -> start();
            case "growth" -> {
                Table.head("Store", "Nodes", "Run, ms", "Journal / payload");
                lab.alone("harness", "Growth", List.of(), "sqlite", "postgres");
            }
            case "wide" -> lab.alone("wide", "Wide", Lab.STEADY, "sqlite");
            case "waiting" -> {
                Table.head("Store", "Waiting runs", "Threads", "Live heap, MiB", "Answer to result, ms");
                lab.alone("harness", "Waiting", List.of("-Xmx128m"), "sqlite", "postgres");
            }
            case "figures" -> lab.alone("harness", "WeeklyFigures", List.of(), "sqlite", "postgres");
            case "deadlock" -> lab.alone("harness", "Deadlock", List.of(), "sqlite", "postgres");
            case "plan" -> lab.alone("harness", "ParallelPlan", List.of(), "sqlite");
            default ->
                throw new IllegalArgumentException("Unknown workload \"" + workload + "\": choose from " + WORKLOADS);
        }
    }

    private void bytes() throws Exception {
        Table.head("Contender", "KiB for a run of 200 nodes");
        for (String contender : DURABLE) {
            try (Rival rival = lab.rival(contender, List.of())) {
                rival.loop(200, 1, 0);
                long before = lab.storedBytes();
                long runs = rival.loop(200, 1, 4_000).runs();
                Table.row(contender, (lab.storedBytes() - before) / 1024 / runs);
            }
        }
    }

    /** The heap is weighed in a burst of its own, while every run waits for its first reply. */
    private void burst() throws Exception {
        Table.head("Contender", "10,000 runs of four 1 s calls, s", "Failed runs", "Live KiB a run");
        for (String contender : LOOPS) {
            try (Rival rival = lab.rival(contender, Lab.STEADY)) {
                rival.loop(3, 2, 8_000);
                lab.model.delayMillis = 6_000;
                Rival.Window weighed = rival.burst(0, 2_000, 4_000);
                lab.model.delayMillis = 1_000;
                Rival.Window timed = rival.burst(3, 10_000, 0);
                Table.row(
                        contender,
                        timed.wallNanos() / 1e9,
                        timed.failures() + weighed.failures(),
                        weighed.heapGrowth() / 1024 / 2_000);
            } finally {
                lab.model.delayMillis = 0;
            }
        }
    }

    private void start() throws Exception {
        Map<String, List<Long>> millis = new LinkedHashMap<>();
        for (int round = 0; round < 7; round++) {
            for (String contender : LOOPS) {
                try (Rival rival = lab.rival(contender, List.of())) {
                    Work.expect(1L, rival.loop(8, 1, 0).runs());
                    millis.computeIfAbsent(contender, any -> new ArrayList<>()).add(rival.ageMillis());
                }
            }
        }
        Table.head("Contender", "Process start to first finished run, ms");
        millis.forEach((contender, times) ->
                Table.row(contender, times.stream().sorted().toList().get(times.size() / 2)));
    }
}
