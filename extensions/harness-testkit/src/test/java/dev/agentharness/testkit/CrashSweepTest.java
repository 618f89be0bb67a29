package dev.agentharness.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.Step;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CrashSweepTest {
    /** A flow over a list that stands for the world. */
    private interface Code {
        String run(List<String> world, RunContext run) throws Exception;
    }

    private static Supplier<CrashSweep.Scenario<?>> scenario(Code code) {
        return () -> {
            List<String> world = new CopyOnWriteArrayList<>();
            return CrashSweep.scenario(Flow.of("f", String.class, String.class, (in, run) -> code.run(world, run)), "")
                    .observing(() -> List.copyOf(world))
                    .answering(request -> "yes");
        };
    }

    @Test
    void aSoundFlowPassesAtEveryPoint() {
        CrashSweep.Report report = CrashSweep.verify(scenario((world, run) -> {
            String answer = run.ask("approve", "Pay?", String.class, Duration.ofDays(3));
            run.sleep("cool-off", Duration.ofDays(1));
            return answer + run.step("pay", Effect.AT_MOST_ONCE, Boolean.class, step -> world.add("paid"));
        }));

        assertThat(report.undisturbed().output()).isEqualTo("yestrue");
        // Twelve commits and one write, each with a point before and after.
        assertThat(report.crashes()).isEqualTo(26);
        assertThat(report.unknowns()).isEqualTo(4);
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_ONLY", "IDEMPOTENT"})
    void aWriteWithTheWrongEffectIsFound(Effect claimed) {
        assertThatThrownBy(() -> CrashSweep.verify(scenario(
                        (world, run) -> "" + run.step("mail", claimed, Boolean.class, step -> world.add("sent")))))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("before the commit of", "mail", "the world is [sent, sent] instead of [sent]");
    }

    @Test
    void aWriteInPlainCodeIsFound() {
        assertThat(CrashSweep.run(scenario((world, run) -> "" + world.add("sent")))
                        .findings())
                .anyMatch(finding -> finding.contains("[sent, sent]"));
    }

    @Test
    void argumentsThatDifferOnReplayAreFound() {
        CrashSweep.Report report = CrashSweep.run(scenario((world, run) ->
                run.step(Step.of("s", Effect.READ_ONLY, String.class).arguments(UUID.randomUUID()), step -> "x")));

        assertThat(report.findings()).anyMatch(finding -> finding.contains("CHANGED_CODE"));
    }
}
