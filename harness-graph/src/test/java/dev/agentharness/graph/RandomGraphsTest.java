package dev.agentharness.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.testkit.CrashSweep;
import dev.agentharness.testkit.TestClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import tools.jackson.databind.JsonNode;

class RandomGraphsTest {
    private static final RandomGraph.Data START = new RandomGraph.Data(List.of(), 0, "", "");

    @Property(tries = 400, seed = "7", shrinking = ShrinkingMode.OFF)
    void aGraphDoesWhatTheSequentialModelDoes(@ForAll long seed) {
        Trial trial = Trial.of(seed, 3);
        try (HarnessRuntime runtime = HarnessRuntime.builder()
                .store(RunStore.inMemory())
                .clock(TestClock.skipping())
                .build()) {
            RunResult<?> result = runtime.run(trial.graph(), START, RunOptions.id("r"));
            while (result.status() == RunStatus.WAITING) {
                runtime.pending(RunFilter.all())
                        .items()
                        .forEach(question -> runtime.answer(question.id(), "yes", "test"));
                result = runtime.run(trial.graph(), START, RunOptions.id("r"));
            }
            compare(trial, result);
            if (result.status() == RunStatus.COMPLETED) {
                RunHandle<JsonNode> run = runtime.handle("r");
                assertThat(trial.graph().history(run).stateAt(run.history().size()))
                        .isEqualTo(result.output());
            }
        }
    }

    @Property(tries = 40, seed = "11", shrinking = ShrinkingMode.OFF)
    void andDoesSoWhereverItCrashes(@ForAll long seed) {
        List<Trial> trials = new ArrayList<>();
        RunResult<?> result = CrashSweep.verify(() -> {
                    Trial trial = Trial.of(seed, 2);
                    trials.add(trial);
                    return CrashSweep.scenario(trial.graph(), START)
                            .observing(() -> trial.world().stream().sorted().toList())
                            .answering(question -> "yes");
                })
                .undisturbed();
        compare(trials.get(0), result);
    }

    private static void compare(Trial first, RunResult<?> result) {
        List<String> written = first.source().expectedWorld;
        try {
            RandomGraph.Data expected = first.piece().model().apply(START);
            assertThat(result.output()).isEqualTo(expected);
            assertThat(first.world()).containsExactlyInAnyOrderElementsOf(written);
        } catch (RandomGraph.Failed failed) {
            assertThat(result.reason().code()).isEqualTo(written.isEmpty() ? failed.getMessage() : "COMPENSATED");
            assertThat(first.world())
                    .containsExactlyInAnyOrderElementsOf(written.stream()
                            .flatMap(name -> Stream.of(name, "undo " + name))
                            .toList());
        }
    }

    private record Trial(
            RandomGraph source, RandomGraph.Piece piece, Graph<RandomGraph.Data> graph, List<String> world) {
        static Trial of(long seed, int depth) {
            List<String> world = new CopyOnWriteArrayList<>();
            RandomGraph source = new RandomGraph(seed, world);
            GraphBuilder<RandomGraph.Data> builder = source.builder();
            RandomGraph.Piece piece = source.piece(builder, depth, Graph.END);
            return new Trial(
                    source, piece, builder.edge(Graph.START, piece.first()).build(), world);
        }
    }
}
