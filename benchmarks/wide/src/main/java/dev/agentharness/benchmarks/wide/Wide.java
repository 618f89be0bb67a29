package dev.agentharness.benchmarks.wide;

import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Table;
import dev.agentharness.console.Console;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.loop.ContextPolicy;
import java.nio.file.Path;
import java.util.Arrays;

/** Times features at one size and at ten times that, to find what grows faster than its job. */
public final class Wide {

    /** Prepares a job of some size, and gives the part to time. */
    private interface Job {
        Contender.Run prepare(int size) throws Exception;
    }

    private Wide() {}

    public static void main(String[] args) throws Exception {
        try (HarnessRuntime runtime = HarnessRuntime.builder()
                        .store(RunStore.sqlite(Path.of(System.getProperty("sqlite.file"))))
                        .build();
                Console console =
                        Console.builder(runtime).flows(ConsoleJobs.ECHO).start()) {
            AgentJobs agents = new AgentJobs(runtime);
            RunJobs runs = new RunJobs(runtime);
            FileJobs files = new FileJobs(runtime);
            ConsoleJobs rest = new ConsoleJobs(runtime, console);
            McpJobs mcp = new McpJobs(runtime);
            Table.head("Through", "Job", "Size", "ms", "Ten times the size, ms", "Growth");
            time("Java", "Streamed tokens, to a listener", 2_000, agents::streaming);
            time("Java", "Skills: building an agent, and a run that searches them", 50, agents::skills);
            time(
                    "Java",
                    "Eight results of so many KB, stored whole and shown a page",
                    100,
                    size -> agents.loop(8, size, ContextPolicy.defaults()));
            time(
                    "Java",
                    "Turns of 4 KB, compacted to a window of 16,000 tokens",
                    30,
                    size -> agents.loop(size, 4, ContextPolicy.defaults().withWindow(16_000)));
            time("Java", "One more turn in a conversation of so many", 40, agents::conversation);
            time("Java", "Resuming a run of so many steps", 1_000, runs::resume);
            time("Java", "A fan-out", 100, runs::fanOut);
            time("Java", "Listing runs, 100 to a page", 1_000, runs::listing);
            time("Java", "The crash sweep, over so many writes", 5, RunJobs::sweep);
            time("YAML", "Loading a graph of so many nodes, and one run", 20, files::definition);
            time("Command line", "`run`, on the same file", 20, FileJobs::commandRun);
            time("Command line", "`runs show`, for so many steps", 1_000, files::commandShow);
            time("REST", "Starting runs in turn, and following each to its end", 30, rest::startAndFollow);
            time("REST", "A run's events of 1 KB, 100 to a page", 1_000, rest::pages);
            time("SSE", "The same, as a stream", 1_000, rest::stream);
            time("MCP", "Skill calls in turn", 30, size -> mcp.calls(size, 1));
            time("MCP", "Eight results of so many KB", 100, size -> mcp.calls(8, size));
            time("MCP", "Connecting, and listing so many skills", 50, mcp::listing);
        }
        System.exit(0);
    }

    private static void time(String through, String name, int size, Job job) throws Exception {
        median(job, size * 10, 1);
        double small = median(job, size, 5);
        double large = median(job, size * 10, 3);
        Table.row(through, name, size, small, large, large / small);
    }

    private static double median(Job job, int size, int rounds) throws Exception {
        double[] millis = new double[rounds];
        for (int i = 0; i < rounds; i++) {
            Contender.Run run = job.prepare(size);
            long start = System.nanoTime();
            run.run();
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        Arrays.sort(millis);
        return millis[rounds / 2];
    }
}
