package dev.agentharness.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.store.RunStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ScheduleTest {
    private final Flow<String, String> flow = Flow.of("ask", String.class, String.class, (text, run) -> {
        String answer = run.ask("question", text, String.class, Duration.ofDays(3));
        if (answer.equals("fail")) {
            throw new IllegalStateException("Told to");
        }
        return answer;
    });
    private final List<String> woken = new CopyOnWriteArrayList<>();
    private final RunStore store = RunStore.inMemory();
    private final HarnessRuntime runtime = scheduled();

    private HarnessRuntime scheduled() {
        return HarnessRuntime.builder()
                .store(store)
                .pollInterval(Duration.ofMillis(1))
                .scheduledBy(woken::add)
                .build();
    }

    @AfterEach
    void close() {
        runtime.close();
    }

    @Test
    void aRunExecutesOnlyWhenItIsAdvanced() {
        RunHandle<String> run = runtime.start(flow, "Well?");
        assertThat(run.result(Duration.ofMillis(50)).status()).isEqualTo(RunStatus.RUNNING);
        assertThat(woken).hasSize(1).isEqualTo(runtime.schedule().dueBy(Instant.now(), 10));
        String key = woken.get(0);

        assertThat(runtime.schedule().advance(key).orElseThrow()).isBetween(Duration.ofDays(2), Duration.ofDays(3));
        assertThat(runtime.schedule().dueBy(Instant.now(), 10)).isEmpty();

        runtime.answer(run.pending().get(0).id(), "Yes", "ann");
        assertThat(woken).containsExactly(key, key);
        assertThat(runtime.schedule().advance(key)).isEmpty();
        assertThat(run.result().output()).isEqualTo("Yes");
        run.delete();
        assertThat(runtime.schedule().advance(key)).isEmpty();
    }

    @Test
    void aResumeAndAForkWakeTheScheduler() {
        RunHandle<String> run = runtime.start(flow, "Well?");
        String key = woken.get(0);
        runtime.schedule().advance(key);
        runtime.answer(run.pending().get(0).id(), "fail", "ann");
        assertThat(runtime.schedule().advance(key)).isEmpty();
        woken.clear();

        run.resume();
        run.fork(1, "fork");

        assertThat(woken).hasSize(2).startsWith(key).doesNotHaveDuplicates();
    }

    @Test
    void aRunOfAnUnknownFlowStaysDue() {
        runtime.start(flow, "Well?");
        try (HarnessRuntime stranger = scheduled()) {
            assertThat(stranger.schedule().advance(woken.get(0))).contains(Duration.ZERO);
            assertThat(stranger.schedule().dueBy(Instant.now(), 10)).isEmpty();
        }
    }
}
