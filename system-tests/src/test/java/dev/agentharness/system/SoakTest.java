package dev.agentharness.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Reason;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunInfo;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Step;
import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.event.EventType;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Three worker JVMs on one PostgreSQL under kills, a freeze and a database restart. {@code -Dsoak=full} is the long one. */
class SoakTest {
    private static final boolean FULL = "full".equals(System.getProperty("soak"));
    private static final int RUNS = FULL ? 2_000 : 90;
    private static final int KILLS = FULL ? 200 : 9;

    @TempDir
    Path folder;

    private final List<Child> workers = new ArrayList<>();
    private Ledger ledger;
    private String url;

    private static Flow<Integer, Integer> flow(Ledger ledger) {
        Function<String, Step.Body<Integer>> write = what -> step -> {
            Thread.sleep(15);
            ledger.add(what + " " + step.runId() + " " + step.idempotencyKey());
            Thread.sleep(15);
            return 1;
        };
        return Flow.of("soak", Integer.class, Integer.class, (n, run) -> {
            int sum = n + run.step("upsert", Effect.IDEMPOTENT, Integer.class, write.apply("upsert"));
            run.sleep("settle", Duration.ofMillis(50));
            RunContext.Body<Integer> pay =
                    branch -> branch.step("pay", Effect.AT_MOST_ONCE, Integer.class, write.apply("pay"));
            return sum
                    + run.parallel("both", List.of(pay, pay)).stream()
                            .mapToInt(paid -> paid)
                            .sum();
        });
    }

    /** A worker starts the runs whose numbers it is told, and notes each that the runtime acknowledged. */
    public static void main(String[] args) throws Exception {
        Ledger ledger = new Ledger(Path.of(args[1]));
        Flow<Integer, Integer> flow = flow(ledger);
        HarnessRuntime runtime = Stores.at(args[0]).runtime().flows(flow).build();
        System.out.println("ready");
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            try {
                runtime.start(flow, Integer.valueOf(line), RunOptions.id(line));
                ledger.add("ack " + line);
            } catch (StoreException notAcknowledged) {
                // The test asks again at the end.
            }
        }
    }

    @AfterEach
    void killWorkers() {
        workers.forEach(Child::kill);
    }

    private Child worker() throws IOException {
        Child child = Child.start(SoakTest.class, url, ledger.file());
        workers.add(child);
        child.await("ready");
        return child;
    }

    private Set<String> acknowledged() {
        return ledger.lines().stream()
                .filter(line -> line.startsWith("ack "))
                .map(line -> line.substring(4))
                .collect(Collectors.toSet());
    }

    @Test
    @Timeout(value = 30, unit = TimeUnit.MINUTES)
    void noAcknowledgedRunIsLostAndNoPaymentIsDoubled() throws Exception {
        ledger = new Ledger(folder.resolve("ledger"));
        try (Postgres postgres = new Postgres()) {
            url = postgres.newSchema();
            torment(postgres);
            try (HarnessRuntime operator = Stores.at(url).runtime().build()) {
                Set<String> acknowledged = acknowledged();
                assertThat(runs(operator)).extracting(RunInfo::id).containsAll(acknowledged);
                for (int n = 0; n < RUNS; n++) {
                    workers.get(n % 3).tell(String.valueOf(n));
                }
                OnEveryStore.eventually(() -> acknowledged().size() == RUNS);
                Map<Reason.Kind, Integer> helped = settle(operator);
                long recovered = runs(operator).stream()
                        .filter(run -> operator.handle(run.id()).history().stream()
                                .anyMatch(event -> event.type() == EventType.RUN_RECOVERED))
                        .count();
                System.out.printf(
                        "Soak: %d runs, %d kills, %d acknowledged under fire, %d taken over, operator needed for %s%n",
                        RUNS, KILLS, acknowledged.size(), recovered, helped);
                assertThat(recovered).isPositive();
            }
        }
        assertThat(ledger.lines())
                .filteredOn(line -> line.startsWith("pay"))
                .hasSize(2 * RUNS)
                .doesNotHaveDuplicates();
        assertThat(ledger.lines().stream()
                        .filter(line -> line.startsWith("upsert"))
                        .distinct())
                .hasSize(RUNS);
    }

    private void torment(Postgres postgres) throws Exception {
        Random random = new Random(6);
        while (workers.size() < 3) {
            worker();
        }
        for (int kill = 0, next = 0; kill < KILLS; kill++) {
            while (next < (kill + 1) * RUNS / KILLS) {
                workers.get(random.nextInt(3)).tell(String.valueOf(next++));
            }
            Thread.sleep(20 + random.nextInt(200));
            if (kill == KILLS / 3) {
                workers.get(0).signal("STOP");
                Thread.sleep(Stores.LEASE.toMillis() * 2);
                workers.get(0).signal("CONT");
            } else if (kill == 2 * KILLS / 3) {
                postgres.close();
                postgres.start();
            }
            // The oldest, which is warm and has work. A thawed worker is spared, to see what it does on waking.
            workers.remove(kill == KILLS / 3 ? 1 : 0).kill();
            worker();
        }
    }

    /** Does what an operator would until every run has completed, and counts why that was needed. */
    private Map<Reason.Kind, Integer> settle(HarnessRuntime operator) {
        Map<Reason.Kind, Integer> helped = new TreeMap<>();
        for (RunInfo info : runs(operator)) {
            RunHandle<Integer> run = operator.handle(info.id()).as(Integer.class);
            for (RunResult<Integer> result = run.result(Duration.ofMinutes(1));
                    result.status() != RunStatus.COMPLETED;
                    result = run.result(Duration.ofMinutes(1))) {
                assertThat(result.reason().kind())
                        .as("%s", result)
                        .isIn(Reason.Kind.UNKNOWN_OUTCOME, Reason.Kind.CRASH_LOOP);
                helped.merge(result.reason().kind(), 1, Integer::sum);
                if (result.status() == RunStatus.PAUSED) {
                    run.resume();
                }
                for (PendingRequest unknown :
                        operator.pending(RunFilter.all().tenant("").id(info.id()))) {
                    boolean paid = ledger.lines().contains("pay " + info.id() + " " + unknown.idempotencyKey());
                    operator.resolve(unknown.id(), paid ? Resolution.done(1) : Resolution.retry(), "soak");
                }
            }
            assertThat(run.result().output()).isEqualTo(Integer.parseInt(info.id()) + 3);
        }
        return helped;
    }

    private static List<RunInfo> runs(HarnessRuntime runtime) {
        return runtime.list(RunFilter.all().limit(10_000)).items();
    }
}
