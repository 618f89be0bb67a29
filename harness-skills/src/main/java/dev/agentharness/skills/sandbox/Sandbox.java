package dev.agentharness.skills.sandbox;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs programs, each in a fresh environment. Thread-safe. */
public interface Sandbox {
    /**
     * A program to run.
     *
     * @param folder its working directory, which it may read and not change; or null for none
     * @param input its standard input
     * @param timeout replaces the sandbox's own, unless null
     */
    record Job(
            List<String> command,
            @Nullable Path folder,
            String input,
            Map<String, String> environment,
            @Nullable Duration timeout) {
        public Job {
            command = List.copyOf(command);
            environment = Map.copyOf(environment);
        }

        public static Job of(List<String> command, String input) {
            return new Job(command, null, input, Map.of(), null);
        }
    }

    /** How a program came to end. */
    enum End {
        EXITED,
        TIMED_OUT,
        TOO_MUCH_OUTPUT
    }

    /** What a program did. */
    record Outcome(End end, int exitCode, String output, String errors) {
        public boolean succeeded() {
            return end == End.EXITED && exitCode == 0;
        }
    }

    /**
     * Waits for a place, runs the job, and leaves none of its processes behind.
     *
     * @throws InterruptedException if the thread is interrupted, which is how a job is cancelled
     * @throws dev.agentharness.core.error.RefusedException if there is no sandbox to run it in
     */
    Outcome run(Job job) throws IOException, InterruptedException;

    /** Why the program cannot be run here, found out without running it; or empty. */
    Optional<String> whyNot(String program);

    /** Whether a job is unable to change anything outside itself. */
    default boolean isolates() {
        return true;
    }

    static Sandbox bubblewrap() {
        return bubblewrap(SandboxLimits.defaults());
    }

    /** For Linux. Where bubblewrap is missing or not allowed, every job is refused with the reason. */
    static Sandbox bubblewrap(SandboxLimits limits) {
        return new BubblewrapSandbox(limits);
    }

    /** For other systems. {@code engine} is {@code docker} or {@code podman}, and the image must already be present. */
    static Sandbox container(String engine, String image, SandboxLimits limits) {
        return new ContainerSandbox(engine, image, limits);
    }

    /** No sandbox: scripts get the application's files and network. The limits on time, output and places still hold. */
    static Sandbox unsafeNoIsolation(SandboxLimits limits) {
        return new NoSandbox(limits);
    }
}
