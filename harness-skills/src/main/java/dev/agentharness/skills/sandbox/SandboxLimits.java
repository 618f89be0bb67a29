package dev.agentharness.skills.sandbox;

import java.time.Duration;
import java.util.stream.LongStream;

/**
 * What one job may use, and how many may run at once.
 *
 * @param memoryBytes in bubblewrap, the address space of each process
 * @param cpuTime for each process
 * @param processes threads count too
 * @param scratchBytes the size of {@code /tmp}, the one place that can be written
 * @param outputBytes for standard output and for standard error
 */
public record SandboxLimits(
        long memoryBytes,
        Duration cpuTime,
        int processes,
        long scratchBytes,
        int outputBytes,
        Duration timeout,
        int concurrentJobs) {
    public SandboxLimits {
        if (LongStream.of(
                        memoryBytes,
                        cpuTime.toSeconds(),
                        processes,
                        scratchBytes,
                        outputBytes,
                        timeout.toMillis(),
                        concurrentJobs)
                .anyMatch(limit -> limit < 1)) {
            throw new IllegalArgumentException(
                    "Every sandbox limit must be positive, and the CPU time at least a second.");
        }
    }

    /** 512 MiB, 20 s of CPU, 16 processes, 64 MiB of scratch, 1 MiB of output, 30 s, and four jobs at once. */
    public static SandboxLimits defaults() {
        return new SandboxLimits(512L << 20, Duration.ofSeconds(20), 16, 64L << 20, 1 << 20, Duration.ofSeconds(30), 4);
    }

    public SandboxLimits withMemory(long bytes) {
        return new SandboxLimits(bytes, cpuTime, processes, scratchBytes, outputBytes, timeout, concurrentJobs);
    }

    public SandboxLimits withTime(Duration cpu, Duration total) {
        return new SandboxLimits(memoryBytes, cpu, processes, scratchBytes, outputBytes, total, concurrentJobs);
    }

    public SandboxLimits withConcurrentJobs(int jobs) {
        return new SandboxLimits(memoryBytes, cpuTime, processes, scratchBytes, outputBytes, timeout, jobs);
    }
}
