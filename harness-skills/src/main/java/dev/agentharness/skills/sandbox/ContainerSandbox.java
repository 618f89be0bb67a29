package dev.agentharness.skills.sandbox;

import dev.agentharness.core.error.RefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** A Docker or Podman container for each job. */
final class ContainerSandbox implements Sandbox {
    private final String engine;
    private final String image;
    private final SandboxLimits limits;
    private final Supervisor supervisor;

    ContainerSandbox(String engine, String image, SandboxLimits limits) {
        if (image.isBlank() || image.startsWith("-")) {
            throw new IllegalArgumentException("Not the name of an image: \"" + image + "\"");
        }
        this.engine = engine;
        this.image = image;
        this.limits = limits;
        this.supervisor = new Supervisor(limits);
    }

    @Override
    public Outcome run(Job job) throws IOException, InterruptedException {
        whyNot("").ifPresent(reason -> {
            throw new RefusedException("NO_SANDBOX", reason);
        });
        String name = "harness-" + UUID.randomUUID();
        Outcome outcome = null;
        try {
            outcome = supervisor.run(new ProcessBuilder(command(job, name)), job);
            return outcome;
        } finally {
            // Killing the engine's client leaves the container running.
            if (outcome == null || outcome.end() != End.EXITED) {
                new ProcessBuilder(engine, "rm", "--force", name)
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start()
                        .waitFor(30, TimeUnit.SECONDS);
            }
        }
    }

    private List<String> command(Job job, String name) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                engine,
                "run",
                "--rm",
                "--interactive",
                "--name=" + name,
                "--pull=never",
                "--network=none",
                "--read-only",
                "--cap-drop=ALL",
                "--security-opt=no-new-privileges",
                "--user=65534:65534",
                "--memory=" + limits.memoryBytes(),
                "--memory-swap=" + limits.memoryBytes(),
                "--pids-limit=" + limits.processes(),
                "--ulimit=cpu=" + limits.cpuTime().toSeconds(),
                "--tmpfs=/tmp:mode=1777,size=" + limits.scratchBytes(),
                "--env=HOME=/tmp"));
        job.environment().forEach((variable, value) -> command.add("--env=" + variable + "=" + value));
        if (job.folder() != null) {
            // Quoted as CSV, which is how the engine reads the option, so that a comma stays part of the path.
            command.add("--mount=type=bind,readonly,target=/work,\"source="
                    + job.folder().toRealPath().toString().replace("\"", "\"\"") + "\"");
        }
        command.addAll(List.of(
                job.folder() == null ? "--workdir=/tmp" : "--workdir=/work",
                "--entrypoint=" + job.command().get(0),
                image));
        command.addAll(job.command().subList(1, job.command().size()));
        return command;
    }

    /** What the image holds cannot be known without starting it. */
    @Override
    public Optional<String> whyNot(String program) {
        return Supervisor.onPath(engine)
                        .or(() -> Supervisor.onPath(engine + ".exe"))
                        .isPresent()
                ? Optional.empty()
                : Optional.of("Scripts are refused, because " + engine + " is not installed.");
    }
}
