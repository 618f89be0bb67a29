package dev.agentharness.benchmarks.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * Obeys the driver. To {@code loop STEPS THREADS MILLIS} it runs a closed loop, and to {@code burst STEPS RUNS MILLIS} that
 * many runs at once, weighing the heap after MILLIS unless that is 0. It answers {@code @ RUNS FAILURES WALL_NANOS
 * CPU_NANOS HEAP_GROWTH}.
 */
public final class Contender {
    /** One whole run. It throws if the result is wrong. */
    public interface Run {
        void run() throws Exception;
    }

    /** Builds the long-lived objects for a number of steps. */
    public interface Workload {
        Run of(int steps) throws Exception;
    }

    private final Run run;
    private final LongAdder done = new LongAdder();
    private final AtomicLong failed = new AtomicLong();

    private Contender(Run run) {
        this.run = run;
    }

    public static void serve(Workload workload) throws Exception {
        Map<Integer, Run> runs = new HashMap<>();
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = commands.readLine(); line != null; line = commands.readLine()) {
            int[] numbers = Stream.of(line.split(" ", -1))
                    .skip(1)
                    .mapToInt(Integer::parseInt)
                    .toArray();
            Run run = runs.containsKey(numbers[0]) ? runs.get(numbers[0]) : workload.of(numbers[0]);
            runs.put(numbers[0], run);
            System.out.println(new Contender(run).window(line.startsWith("burst"), numbers[1], numbers[2]));
        }
        System.exit(0);
    }

    private String window(boolean burst, int threads, int millis) throws Exception {
        long heap = burst ? liveHeap() : 0;
        long cpu = cpu();
        long start = System.nanoTime();
        Runnable loop = () -> {
            do {
                once();
            } while (!burst && System.nanoTime() - start < millis * 1_000_000L);
        };
        ThreadFactory factory = burst ? lightThreads() : Thread::new;
        List<Thread> workers =
                Stream.generate(() -> factory.newThread(loop)).limit(threads).toList();
        workers.forEach(Thread::start);
        long growth = 0;
        if (burst && millis > 0) {
            Thread.sleep(millis);
            growth = liveHeap() - heap;
        }
        for (Thread worker : workers) {
            worker.join();
        }
        return "@ " + done + " " + failed + " " + (System.nanoTime() - start) + " " + (cpu() - cpu) + " " + growth;
    }

    private void once() {
        try {
            run.run();
            done.increment();
        } catch (Exception | Error e) {
            if (failed.getAndIncrement() == 0) {
                System.err.println("A run failed: " + e);
            }
        }
    }

    /** Virtual where the JVM has them. */
    public static ThreadFactory lightThreads() throws ReflectiveOperationException {
        return Runtime.version().feature() < 21
                ? Thread::new
                : (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                        .getMethod("factory")
                        .invoke(Thread.class.getMethod("ofVirtual").invoke(null));
    }

    private static long liveHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private static long cpu() {
        return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
    }
}
