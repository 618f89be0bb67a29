package dev.agentharness.benchmarks.wide;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.config.Definitions;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Definition files, in this process and through the packaged command line. */
record FileJobs(HarnessRuntime runtime) {

    Contender.Run definition(int nodes) throws IOException {
        Path file = chain(nodes);
        return () -> {
            try (Definitions definitions = Definitions.loader().load(file)) {
                Work.expect(
                        sum(nodes),
                        runtime.run(definitions.flow("counted"), Json.object().put("n", 0))
                                .output()
                                .get("n")
                                .asInt());
            }
        };
    }

    static Contender.Run commandRun(int nodes) throws IOException {
        String file = chain(nodes).toString();
        return () -> Work.expect(
                sum(nodes),
                Json.parse(harness("run", file, "counted", "--input", "{\"n\":0}"))
                        .get("n")
                        .asInt());
    }

    Contender.Run commandShow(int steps) {
        String id = new RunJobs(runtime).finished(steps);
        return () -> Work.expect(true, harness("runs", "show", id).contains("read-" + (steps - 1)));
    }

    private static String harness(String... words) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-jar",
                System.getProperty("cli.jar")));
        command.addAll(List.of(words));
        command.addAll(List.of("--db", System.getProperty("sqlite.file")));
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        Work.expect(0, process.waitFor());
        return output;
    }

    private static Path chain(int nodes) throws IOException {
        return Files.writeString(
                Path.of(System.getProperty("sqlite.file") + ".yaml"),
                "graphs:\n  counted:\n    state: {properties: {n: {type: integer}}}\n    start: n0\n    nodes:\n"
                        + IntStream.range(0, nodes)
                                .mapToObj(i -> "      n%d: {set: {n: state.n + %d}, next: %s}\n"
                                        .formatted(i, i, i + 1 == nodes ? "END" : "n" + (i + 1)))
                                .collect(Collectors.joining()));
    }

    private static int sum(int nodes) {
        return nodes * (nodes - 1) / 2;
    }
}
