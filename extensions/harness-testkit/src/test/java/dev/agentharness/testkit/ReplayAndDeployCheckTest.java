package dev.agentharness.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.Step;
import dev.agentharness.core.store.RunStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayAndDeployCheckTest {
    private final RunStore store = RunStore.inMemory();
    private final HarnessRuntime runtime = HarnessRuntime.builder().store(store).build();
    private final AtomicInteger executed = new AtomicInteger();

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        runtime.close();
    }

    private Flow<Integer, String> flow(String version) {
        Flow<Integer, Integer> doubling =
                Flow.of("double", Integer.class, Integer.class, (n, run) -> n * (version.equals("tripled") ? 3 : 2));
        return Flow.of("order", Integer.class, String.class, (n, run) -> {
            int total = run.call("total", doubling, n);
            Step<Integer> reserve = Step.of(
                            version.equals("renamed") ? "hold" : "reserve", Effect.AT_MOST_ONCE, Integer.class)
                    .arguments(version.equals("arguments") ? -1 : total);
            run.parallel(
                    "both",
                    List.<RunContext.Body<Object>>of(
                            branch -> branch.ask("ok", "?", Boolean.class, Duration.ofDays(1)),
                            branch -> branch.step(reserve, step -> executed.incrementAndGet())));
            if (version.equals("longer")) {
                run.step("extra", Effect.READ_ONLY, Integer.class, step -> executed.incrementAndGet());
            }
            return version.equals("reworded") ? "Total " + total : "total " + total;
        });
    }

    private Path record() {
        RunHandle<String> run = runtime.start(flow("v1"), 21);
        run.result();
        runtime.answer(runtime.pending(RunFilter.all()).items().get(0).id(), true, "test");
        run.result().output();
        Replay.export(run, folder.resolve("run.json"));
        return folder.resolve("run.json");
    }

    @Test
    void theSameCodeReplaysAndExecutesNoStepEvenFromAFileThatAnEditorSaved() throws IOException {
        Path file = record();
        Replay.verify(file, flow("v1"));
        Replay.verify(Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n")), flow("v1"));

        assertThat(executed).hasValue(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tripled   | "total" gave 42, but now gives 63
            renamed   | recorded as "both/[1]/reserve" but is now "hold"
            arguments | step(42) but is now step(-1)
            longer    | "extra" (step) has no recorded result
            reworded  | now gives "Total 42"
            """)
    void theFirstDivergenceIsNamed(String version, String message) {
        Path file = record();

        assertThatThrownBy(() -> Replay.verify(file, flow(version)))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(message);
        assertThat(executed).hasValue(1);
    }

    @Test
    void aFileThatIsNoRecordingIsRefusedByName() throws IOException {
        Path file = Files.writeString(folder.resolve("other.json"), "{\"format\":2}");

        assertThatThrownBy(() -> Replay.verify(file, flow("v1"))).hasMessageContainingAll("other.json", "format 1");
    }

    @Test
    void theDeployCheckNamesTheRunsThatWouldNotResumeAndChangesNothing() {
        record();
        runtime.run(flow("v1"), 1, RunOptions.id("waiting"));
        runtime.run(flow("v1"), 2, RunOptions.id("paused"));
        runtime.handle("paused").pause();
        int events = runtime.handle("waiting").history().size();

        assertThat(DeployCheck.run(store, flow("longer"))).isEmpty();
        assertThat(DeployCheck.run(store, flow("renamed")))
                .allMatch(finding -> finding.problem().contains("\"hold\""))
                .extracting(DeployCheck.Finding::id)
                .containsExactlyInAnyOrder("waiting", "paused");
        assertThat(DeployCheck.run(store))
                .hasSize(2)
                .allMatch(finding -> finding.problem().contains("no flow named \"order\""));
        assertThat(executed).hasValue(3);
        assertThat(runtime.handle("waiting").history()).hasSize(events);
    }
}
