package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.error.StoreException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class LostConnectionTest {
    @Test
    void theCallFailsWithTheCauseAndTheRunGoesOnWhenTheDatabaseIsBack() throws IOException {
        List<String> done = new CopyOnWriteArrayList<>();
        try (Postgres postgres = new Postgres();
                HarnessRuntime runtime =
                        Stores.at(postgres.newSchema()).runtime().build()) {
            Flow<Boolean, Boolean> flow = Flow.of("f", Boolean.class, Boolean.class, (cut, run) -> {
                run.step("first", Effect.AT_MOST_ONCE, Boolean.class, step -> done.add("first"));
                if (cut && !done.contains("cut") && done.add("cut")) {
                    postgres.close();
                }
                return run.step("second", Effect.AT_MOST_ONCE, Boolean.class, step -> done.add("second"));
            });
            runtime.run(flow, false, RunOptions.id("acknowledged")).output();
            done.clear();

            assertThatThrownBy(() -> runtime.run(flow, true, RunOptions.id("cut")))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContainingAll("\"cut\"", "PostgreSQL failed")
                    .hasCauseInstanceOf(StoreException.class);
            assertThat(done).containsExactly("first", "cut");
            postgres.start();

            OnEveryStore.eventually(() -> done.contains("second"));
            assertThat(runtime.run(flow, true, RunOptions.id("cut")).output()).isTrue();
            assertThat(runtime.run(flow, false, RunOptions.id("acknowledged")).output())
                    .isTrue();
            assertThat(done).containsExactly("first", "cut", "second");
        }
    }
}
