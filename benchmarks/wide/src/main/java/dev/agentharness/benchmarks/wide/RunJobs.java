package dev.agentharness.benchmarks.wide;

import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.graph.Graph;
import dev.agentharness.testkit.CrashSweep;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Flows and graphs through the Java API. */
record RunJobs(HarnessRuntime runtime) {
    record Tally(int item, List<Integer> done) {}

    Contender.Run resume(int steps) {
        RunHandle<Integer> run = runtime.start(
                Flow.of(
                        "long",
                        Integer.class,
                        Integer.class,
                        (count, context) ->
                                read(count, context) + context.ask("more", "?", Integer.class, Duration.ofDays(1))),
                steps);
        run.result();
        return () -> {
            runtime.answer(run.pending().get(0).id(), 1, "benchmark");
            Work.expect(steps * 1024 + 1, run.result().output());
        };
    }

    Contender.Run fanOut(int items) {
        List<Integer> all = IntStream.range(0, items).boxed().toList();
        Graph<Tally> graph = Graph.builder("fan", Tally.class)
                .node("work", (tally, run) -> new Tally(0, List.of(tally.item())))
                .fanOut(
                        Graph.START,
                        tally -> all,
                        (tally, item) -> new Tally(item, tally.done()),
                        "work",
                        Graph.END,
                        16)
                .edge("work", Graph.END)
                .build();
        return () -> Work.expect(
                all, runtime.run(graph, new Tally(-1, List.of())).output().done());
    }

    Contender.Run listing(int runs) {
        Flow<Integer, Integer> flow = Flow.of("listed-" + runs, Integer.class, Integer.class, (n, run) -> n);
        IntStream.range(0, runs).forEach(n -> runtime.run(flow, n, RunOptions.id(flow.name() + "-" + n)));
        RunFilter filter = RunFilter.all().flow(flow.name());
        return () -> Work.expect(
                runs,
                Stream.iterate(
                                runtime.list(filter),
                                Objects::nonNull,
                                page -> page.next()
                                        .map(cursor -> runtime.list(filter.after(cursor)))
                                        .orElse(null))
                        .mapToInt(page -> page.items().size())
                        .sum());
    }

    static Contender.Run sweep(int writes) {
        Flow<Integer, Integer> flow = Flow.of(
                "swept",
                Integer.class,
                Integer.class,
                (count, run) -> IntStream.range(0, count)
                        .map(i -> run.step("write-" + i, Effect.IDEMPOTENT, Integer.class, step -> 1))
                        .sum());
        return () -> Work.expect(
                writes,
                CrashSweep.verify(() -> CrashSweep.scenario(flow, writes))
                        .undisturbed()
                        .output());
    }

    /** The id of a completed run of so many steps. */
    String finished(int steps) {
        return runtime.run(Flow.of("reads", Integer.class, Integer.class, RunJobs::read), steps)
                .id();
    }

    private static int read(int steps, RunContext run) {
        return IntStream.range(0, steps)
                .map(i -> run.step("read-" + i, Effect.READ_ONLY, String.class, step -> Work.payload(i))
                        .length())
                .sum();
    }
}
