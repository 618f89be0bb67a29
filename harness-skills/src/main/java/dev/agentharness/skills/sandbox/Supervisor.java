package dev.agentharness.skills.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Runs child processes within the limits that hold for every sandbox: places, time and output. */
final class Supervisor {
    private final SandboxLimits limits;
    private final Semaphore places;

    Supervisor(SandboxLimits limits) {
        this.limits = limits;
        this.places = new Semaphore(limits.concurrentJobs(), true);
    }

    /** Where a program is in the given folders. */
    static Optional<Path> find(String program, Stream<String> folders) {
        return folders.filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder).resolve(program))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    static Optional<Path> onPath(String program) {
        return find(program, Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1)));
    }

    Sandbox.Outcome run(ProcessBuilder command, Sandbox.Job job) throws IOException, InterruptedException {
        places.acquire();
        try {
            return supervise(start(command), job);
        } finally {
            places.release();
        }
    }

    /** Linux ties "die with the parent" to the thread that started the child, so that thread must outlive it. */
    private static Process start(ProcessBuilder command) throws IOException {
        CompletableFuture<Process> started = new CompletableFuture<>();
        daemon(() -> {
            try {
                Process process = command.start();
                started.complete(process);
                process.onExit().join();
            } catch (IOException | RuntimeException e) {
                started.completeExceptionally(e);
            }
        });
        try {
            return started.join();
        } catch (CompletionException e) {
            throw new IOException("Cannot start " + command.command().get(0), e.getCause());
        }
    }

    private Sandbox.Outcome supervise(Process process, Sandbox.Job job) throws InterruptedException {
        AtomicBoolean flooded = new AtomicBoolean();
        Capture output = new Capture(process, process.getInputStream(), flooded);
        Capture errors = new Capture(process, process.getErrorStream(), flooded);
        daemon(() -> {
            try (OutputStream in = process.getOutputStream()) {
                in.write(job.input().getBytes(UTF_8));
            } catch (IOException ended) {
                // A program need not read its input.
            }
        });
        boolean inTime;
        try {
            inTime = process.waitFor(
                    TimeUnit.NANOSECONDS.convert(requireNonNullElse(job.timeout(), limits.timeout())),
                    TimeUnit.NANOSECONDS);
        } finally {
            kill(process);
            process.onExit().join();
        }
        String out = output.text();
        String err = errors.text();
        return new Sandbox.Outcome(
                flooded.get() ? Sandbox.End.TOO_MUCH_OUTPUT : inTime ? Sandbox.End.EXITED : Sandbox.End.TIMED_OUT,
                process.exitValue(),
                out,
                err);
    }

    /** Through the handle, which leaves the pipes open for what is still in them. */
    private static void kill(Process process) {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.toHandle().destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(null, work, "harness-sandbox", 0, false);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Collects one output, and ends the process if there is too much of it. */
    private final class Capture {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        private final Thread reader;

        Capture(Process process, InputStream stream, AtomicBoolean flooded) {
            reader = daemon(() -> {
                byte[] buffer = new byte[8192];
                try (stream) {
                    for (int count = stream.read(buffer); count >= 0; count = stream.read(buffer)) {
                        int room = limits.outputBytes() - bytes.size();
                        bytes.write(buffer, 0, Math.min(count, room));
                        if (count > room) {
                            flooded.set(true);
                            kill(process);
                            return;
                        }
                    }
                } catch (IOException closed) {
                    // What was read so far is the output.
                }
            });
        }

        /** Without a sandbox a stray grandchild may keep the pipe open, so this does not wait for ever. */
        String text() throws InterruptedException {
            reader.join(2_000);
            return bytes.toString(UTF_8);
        }
    }
}
