package dev.agentharness.benchmarks.harness;

import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Parks 100 and then 100,000 runs on a question. Prints a table row of threads, heap and answer time for each. */
public final class Waiting {
    private static final Flow<Integer, Integer> FLOW = Flow.of(
            "waiting",
            Integer.class,
            Integer.class,
            (n, run) -> n + run.ask("how-many", n, Integer.class, Duration.ofDays(3)));
    private static final int SAMPLES = 2_000;

    private Waiting() {}

    public static void main(String[] args) throws Exception {
        try (HarnessRuntime runtime =
                HarnessRuntime.builder().store(Main.store(args[0])).flows(FLOW).build()) {
            int next = 0;
            int waiting = 0;
            for (int target : new int[] {100, 100_000}) {
                park(runtime, next, target - waiting);
                next += target - waiting;
                waiting = target;
                // The first round warms the JIT compiler.
                long[] nanos = new long[0];
                for (int round = 0; round < 3; round++, next += SAMPLES) {
                    nanos = answerAndReplace(runtime, next);
                }
                Thread.sleep(3_000);
                System.gc();
                long heap = Runtime.getRuntime().totalMemory()
                        - Runtime.getRuntime().freeMemory();
                System.out.printf(
                        Locale.ROOT,
                        "| %s | %,d | %d | %.1f | %.2f |%n",
                        args[0],
                        waiting,
                        Thread.getAllStackTraces().size(),
                        heap / 1048576.0,
                        nanos[SAMPLES / 2] / 1e6);
            }
        }
    }

    private static void park(HarnessRuntime runtime, int from, int count) throws Exception {
        ExecutorService callers = Executors.newFixedThreadPool(32);
        AtomicInteger next = new AtomicInteger(from);
        Callable<Boolean> caller = () -> {
            for (int n = next.getAndIncrement(); n < from + count; n = next.getAndIncrement()) {
                Work.expect(
                        RunStatus.WAITING,
                        runtime.run(FLOW, n, RunOptions.id("run-" + n)).status());
            }
            return true;
        };
        for (Future<Boolean> done : callers.invokeAll(Collections.nCopies(32, caller))) {
            done.get();
        }
        callers.shutdown();
    }

    /** Times finding the oldest request, answering it and getting the result. Returns the times, sorted. */
    private static long[] answerAndReplace(HarnessRuntime runtime, int firstNew) {
        long[] nanos = new long[SAMPLES];
        for (int i = 0; i < SAMPLES; i++) {
            long start = System.nanoTime();
            PendingRequest request =
                    runtime.pending(RunFilter.all().limit(1)).items().get(0);
            runtime.answer(request.id(), 1, "benchmark");
            int output = runtime.handle(request.run().id())
                    .as(Integer.class)
                    .result()
                    .output();
            nanos[i] = System.nanoTime() - start;
            Work.expect(request.arguments().asInt() + 1, output);
            Work.expect(
                    RunStatus.WAITING,
                    runtime.run(FLOW, firstNew + i, RunOptions.id("run-" + (firstNew + i)))
                            .status());
        }
        Arrays.sort(nanos);
        return nanos;
    }
}
