package dev.agentharness.temporal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.RunHandle;
import dev.agentharness.core.event.EventType;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FleetIT {
    private static final int RUNS = Integer.getInteger("fleet.runs", 40);

    @Test
    void noRunIsLostAndNoWriteIsDoubledWhileOneWorkerIsKilledAndOneIsAdded() throws Exception {
        try (Fleet fleet = new Fleet("failover")) {
            fleet.add("first", "second", FleetWorker.VICTIM);
            List<RunHandle<Integer>> runs = fleet.start(0, RUNS);
            fleet.awaitLine(FleetWorker.VICTIM, "HANGING");
            fleet.kill(FleetWorker.VICTIM);
            fleet.add("added");
            fleet.finish(RUNS);

            assertThat(runs)
                    .map(run -> run.result().output())
                    .isEqualTo(IntStream.rangeClosed(1, RUNS).boxed().toList());
            assertThat(runs)
                    .anyMatch(run -> run.history().stream().anyMatch(event -> event.type() == EventType.RUN_RECOVERED));
            assertThat(fleet.shop.count("SELECT count(*) FROM writes")).isEqualTo(2 * RUNS);
            assertThat(fleet.shop.count("SELECT count(DISTINCT what) FROM writes"))
                    .isEqualTo(2 * RUNS);
            assertThat(fleet.shop.count("SELECT count(*) FROM writes WHERE worker = 'added'"))
                    .isPositive();
            assertThat(fleet.shop.count("SELECT count(*) FROM writes WHERE worker = 'front'"))
                    .isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    @EnabledIfSystemProperty(named = "fleet.throughput", matches = "true")
    void throughput(int workers) throws Exception {
        int warmUp = RUNS / 4;
        try (Fleet fleet = new Fleet("throughput" + workers)) {
            fleet.add(IntStream.range(0, workers).mapToObj(i -> "worker" + i).toArray(String[]::new));
            fleet.start(0, warmUp);
            fleet.finish(warmUp);
            long start = System.nanoTime();
            fleet.start(warmUp, RUNS);
            fleet.finish(warmUp + RUNS);
            double seconds = (System.nanoTime() - start) / 1e9;

            assertThat(fleet.shop.count("SELECT count(*) FROM writes")).isEqualTo(2 * (warmUp + RUNS));
            System.out.printf("%d workers: %d runs in %.1f s, %.1f a second%n", workers, RUNS, seconds, RUNS / seconds);
        }
    }
}
