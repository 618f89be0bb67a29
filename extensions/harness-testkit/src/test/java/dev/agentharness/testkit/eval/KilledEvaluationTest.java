package dev.agentharness.testkit.eval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class KilledEvaluationTest {
    private static final int CASES = 10;

    @TempDir
    Path dir;

    @Test
    void resumesWithoutScoringAnythingTwiceUntilTheCodeChanges() throws Exception {
        Files.write(
                dir.resolve("cases.jsonl"),
                IntStream.range(0, CASES).mapToObj(i -> "{\"input\":" + i + "}").toList());
        Path prompt =
                Files.writeString(Files.createDirectory(dir.resolve("classes")).resolve("prompt.txt"), "one");
        Process first = start("hang");
        try (BufferedReader out = first.inputReader()) {
            assertThat(List.of(out.readLine(), out.readLine())).containsOnly("hanging");
        } finally {
            first.destroyForcibly();
        }
        assertThat(first.waitFor()).isEqualTo(128 + 9);
        assertThat(work()).hasSize(5 * 3 + 2).contains("first 5").doesNotContain("second 5", "answer 6");

        finish();
        assertThat(work()).hasSize(CASES * 3).doesNotHaveDuplicates();

        Files.writeString(prompt, "two");
        finish();
        assertThat(work()).hasSize(2 * CASES * 3);
    }

    private List<String> work() throws IOException {
        return Files.readAllLines(dir.resolve("work.log"));
    }

    private void finish() throws Exception {
        Process child = start("finish");
        try (BufferedReader out = child.inputReader()) {
            assertThat(out.readLine()).isEqualTo(CASES + " scored, mean 0.5");
            assertThat(child.waitFor()).isZero();
        } finally {
            child.destroyForcibly();
        }
    }

    private Process start(String mode) throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.sqlite.tmpdir=" + dir,
                        "-cp",
                        System.getProperty("java.class.path") + File.pathSeparator + dir.resolve("classes"),
                        Evaluator.class.getName(),
                        dir.toString(),
                        mode)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    /** When it hangs, one case is between its two scores and another is in its agent. */
    record Evaluator(Path dir, boolean hang) {
        public static void main(String[] args) {
            new Evaluator(Path.of(args[0]), args[1].equals("hang")).evaluate();
        }

        private void evaluate() {
            Flow<Integer, Integer> agent = Flow.of(
                    "agent",
                    Integer.class,
                    Integer.class,
                    (input, run) -> run.step("answer", Effect.READ_ONLY, Integer.class, step -> work("answer", input)));
            Evaluation.Builder<Integer> builder = Evaluation.builder(
                            DataSet.read(dir.resolve("cases.jsonl")), Integer.class)
                    .concurrency(2);
            List.of("first", "second")
                    .forEach(name -> builder.scorer(Scorer.code(
                            name, (example, output) -> Score.of(work(name, output) % 2 == 0))));
            try (HarnessRuntime runtime = HarnessRuntime.open(dir.resolve("runs.db"))) {
                Report report = builder.build().run(runtime, Version.of("v", agent, ""));
                System.out.println(report.count(CaseResult.Outcome.SCORED) + " scored, mean " + report.mean("second"));
            }
        }

        private int work(String kind, int number) throws IOException, InterruptedException {
            String what = kind + " " + number;
            if (hang && Set.of("second 5", "answer 6").contains(what)) {
                System.out.println("hanging");
                new CountDownLatch(1).await();
            }
            Files.writeString(
                    dir.resolve("work.log"), what + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            return number;
        }
    }
}
