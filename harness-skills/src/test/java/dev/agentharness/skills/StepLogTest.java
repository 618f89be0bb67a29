package dev.agentharness.skills;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.json.Sensitive;
import dev.agentharness.core.store.RunStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

class StepLogTest {
    record Login(String user, @Sensitive String password) {}

    private final java.util.logging.Logger logger = java.util.logging.Logger.getLogger("dev.agentharness.steps");
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord line) {
            lines.add(MDC.get("run_id") + " " + line.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    @AfterEach
    void stopListening() {
        logger.removeHandler(handler);
    }

    private void run(HarnessRuntime.Builder settings) {
        logger.addHandler(handler);
        SkillRegistry skills = SkillRegistry.of(List.of(Skill.of(
                SkillSpec.of("log_in", "Logs in", Effect.READ_ONLY).withTimeout(Duration.ofMinutes(1)),
                Login.class,
                String.class,
                (in, context) -> "two\nlines" + "x".repeat(900))));
        try (HarnessRuntime runtime = settings.store(RunStore.inMemory()).build()) {
            runtime.run(
                            Flow.of(
                                    "f",
                                    String.class,
                                    Boolean.class,
                                    (in, run) -> SkillCaller.call(run, "call", skills, "log_in", in)
                                            .success()),
                            "{\"user\":\"ann\",\"password\":\"hunter2\"}",
                            RunOptions.id("r"))
                    .output();
        }
    }

    @Test
    void withContentCaptureEachStepIsOneLineWithSummariesAndNoSecret() {
        run(HarnessRuntime.builder().captureContent());
        assertThat(lines)
                .singleElement()
                .asString()
                .startsWith("r {\"step\":\"call\"")
                .contains("ann", "[REDACTED]", "lines")
                .doesNotContain("hunter2", "\n")
                .hasSizeLessThan(800);
        assertThat(MDC.get("run_id")).isNull();
    }

    @Test
    void byDefaultNothingIsLogged() {
        run(HarnessRuntime.builder());
        assertThat(lines).isEmpty();
    }
}
