package dev.agentharness.graph;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.testkit.TestClock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** A runtime whose clock skips timers, and a state for the graphs under test. */
abstract class GraphFixture {
    record Job(List<String> log, int count, String item, String note) {
        Job logged(String entry) {
            return new Job(Stream.concat(log.stream(), Stream.of(entry)).toList(), count, item, note);
        }

        Job withCount(int value) {
            return new Job(log, value, item, note);
        }

        Job withItem(String value) {
            return new Job(log, count, value, note);
        }

        Job withNote(String value) {
            return new Job(log, count, item, value);
        }
    }

    static final Job NEW = new Job(List.of(), 0, "", "");
    static final Duration DAY = Duration.ofDays(1);

    final TestClock clock = TestClock.skipping();
    final RunStore store = RunStore.inMemory();
    final HarnessRuntime runtime =
            HarnessRuntime.builder().store(store).clock(clock).build();

    @AfterEach
    void close() {
        runtime.close();
    }

    /** Starts a graph with nodes that log their own names. */
    static GraphBuilder<Job> graph(String... logging) {
        GraphBuilder<Job> builder = Graph.builder("g", Job.class);
        Stream.of(logging).forEach(name -> builder.node(name, (job, run) -> job.logged(name)));
        return builder;
    }

    /** Joins the nodes in a line from START to END. */
    static GraphBuilder<Job> line(GraphBuilder<Job> builder, String... nodes) {
        String from = Graph.START;
        for (String node : nodes) {
            builder.edge(from, node);
            from = node;
        }
        return builder.edge(from, Graph.END);
    }

    RunHandle<Job> start(Graph<Job> graph) {
        RunHandle<Job> run = runtime.start(graph, NEW);
        run.result();
        return run;
    }

    void answer(Object value) {
        runtime.answer(runtime.pending(RunFilter.all()).items().get(0).id(), value, "test");
    }
}
