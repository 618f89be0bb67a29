package dev.agentharness.benchmarks.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * Obeys the driver. To each line {@code STEPS THREADS MILLIS} it runs a closed loop, and answers
 * {@code @ RUNS FAILURES WALL_NANOS CPU_NANOS}.
 */
public final class Contender {
    /** One whole run. It throws if the result is wrong. */
    public interface Run {
        void run() throws Exception;
    }

    private Contender() {}

    /** {@code workload} builds the long-lived objects for a number of steps. */
    public static void serve(IntFunction<Run> workload) throws IOException, InterruptedException {
        Map<Integer, Run> runs = new HashMap<>();
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = commands.readLine(); line != null; line = commands.readLine()) {
            int[] numbers =
                    Stream.of(line.split(" ", -1)).mapToInt(Integer::parseInt).toArray();
            System.out.println(window(runs.computeIfAbsent(numbers[0], workload::apply), numbers[1], numbers[2]));
        }
        System.exit(0);
    }

    private static String window(Run run, int threads, int millis) throws InterruptedException {
        LongAdder done = new LongAdder();
        AtomicLong failed = new AtomicLong();
        long cpu = cpu();
        long start = System.nanoTime();
        Runnable loop = () -> {
            do {
                try {
                    run.run();
                    done.increment();
                } catch (Exception e) {
                    if (failed.getAndIncrement() == 0) {
                        System.err.println("A run failed: " + e);
                    }
                }
            } while (System.nanoTime() - start < millis * 1_000_000L);
        };
        List<Thread> workers =
                Stream.generate(() -> new Thread(loop)).limit(threads).toList();
        workers.forEach(Thread::start);
        for (Thread worker : workers) {
            worker.join();
        }
        return "@ " + done + " " + failed + " " + (System.nanoTime() - start) + " " + (cpu() - cpu);
    }

    private static long cpu() {
        return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
    }
}
