package dev.agentharness.benchmarks.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.stream.Stream;

/** A contender's JVM. */
final class Rival implements AutoCloseable {
    /** One timed window. */
    record Window(long runs, long failures, long wallNanos, long cpuNanos, long heapGrowth) {}

    final String name;
    private final Process process;
    private final long born = System.nanoTime();

    Rival(String name, ProcessBuilder jvm) throws IOException {
        this.name = name;
        this.process = jvm.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    }

    Window loop(int steps, int threads, int millis) throws IOException {
        return window("loop " + steps + " " + threads + " " + millis);
    }

    Window burst(int steps, int runs, int weighAfterMillis) throws IOException {
        return window("burst " + steps + " " + runs + " " + weighAfterMillis);
    }

    long ageMillis() {
        return (System.nanoTime() - born) / 1_000_000;
    }

    private Window window(String command) throws IOException {
        process.outputWriter(UTF_8).append(command + "\n").flush();
        for (String line = process.inputReader(UTF_8).readLine();
                line != null;
                line = process.inputReader(UTF_8).readLine()) {
            if (line.startsWith("@ ")) {
                long[] numbers = Stream.of(line.substring(2).split(" ", -1))
                        .mapToLong(Long::parseLong)
                        .toArray();
                // A peer's failures are reported beside its figures.
                if (numbers[1] > 0 && name.startsWith("harness")) {
                    throw new IOException(numbers[1] + " runs of " + name + " failed");
                }
                return new Window(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
            }
        }
        throw new IOException(name + " ended");
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
