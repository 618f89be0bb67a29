package dev.agentharness.skills.sandbox;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** Plain child processes, for users who chose that by name. They get none of the environment but the search path. */
final class NoSandbox implements Sandbox {
    private final Supervisor supervisor;

    NoSandbox(SandboxLimits limits) {
        this.supervisor = new Supervisor(limits);
    }

    @Override
    public Outcome run(Job job) throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory("harness-job");
        try {
            ProcessBuilder command = new ProcessBuilder(job.command())
                    .directory(requireNonNullElse(job.folder(), scratch).toFile());
            command.environment().keySet().retainAll(Set.of("PATH", "Path", "SystemRoot"));
            command.environment().put("HOME", scratch.toString());
            command.environment().putAll(job.environment());
            return supervisor.run(command, job);
        } finally {
            Folders.delete(scratch);
        }
    }

    @Override
    public Optional<String> whyNot(String program) {
        return Supervisor.onPath(program)
                        .or(() -> Supervisor.onPath(program + ".exe"))
                        .isPresent()
                ? Optional.empty()
                : Optional.of("\"" + program + "\" is not on the PATH.");
    }

    @Override
    public boolean isolates() {
        return false;
    }
}
