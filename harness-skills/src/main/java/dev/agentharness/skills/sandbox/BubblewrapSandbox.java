package dev.agentharness.skills.sandbox;

import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.json.Lazy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** New namespaces with no network, a read-only {@code /usr} and nothing else of the host, under resource limits. */
final class BubblewrapSandbox implements Sandbox {
    private static final List<String> PROGRAM_FOLDERS = List.of("/usr/local/bin", "/usr/bin", "/bin");
    private static final int NOBODY = 65534;

    private final SandboxLimits limits;
    private final Supervisor supervisor;
    private final Lazy<Optional<String>> unavailable = new Lazy<>(this::probe);

    BubblewrapSandbox(SandboxLimits limits) {
        this.limits = limits;
        this.supervisor = new Supervisor(limits);
    }

    @Override
    public Outcome run(Job job) throws IOException, InterruptedException {
        unavailable.get().ifPresent(reason -> {
            throw new RefusedException("NO_SANDBOX", reason);
        });
        return execute(job);
    }

    @Override
    public Optional<String> whyNot(String program) {
        boolean visible = Supervisor.find(program, PROGRAM_FOLDERS.stream())
                .filter(file -> file.startsWith("/usr") || file.startsWith("/bin"))
                .isPresent();
        return unavailable
                .get()
                .or(() -> visible
                        ? Optional.empty()
                        : Optional.of("\"" + program + "\" is not in " + String.join(", ", PROGRAM_FOLDERS) + "."));
    }

    private Optional<String> probe() {
        String problem;
        try {
            Outcome outcome = Supervisor.onPath("bwrap").isEmpty() ? null : execute(Job.of(List.of("true"), ""));
            problem = outcome == null
                    ? "bwrap is not installed"
                    : outcome.succeeded() ? null : outcome.errors().strip();
        } catch (IOException e) {
            problem = e.toString();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Interrupted while checking for a sandbox");
        }
        return Optional.ofNullable(problem)
                .map(
                        why -> "Scripts are refused, because there is no sandbox (" + why
                                + "). Install bubblewrap 0.8 or later, or choose Sandbox.container or Sandbox.unsafeNoIsolation.");
    }

    private Outcome execute(Job job) throws IOException, InterruptedException {
        boolean root = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .anyMatch(line -> line.startsWith("Uid:\t0\t"));
        Path folder = job.folder() == null ? null : job.folder().toRealPath();
        // Root's jobs run as nobody, who may not be able to reach the folder.
        Path copy = root && folder != null ? Files.createTempDirectory("harness-sandbox") : null;
        try {
            if (copy != null && folder != null) {
                copyForNobody(folder, copy);
            }
            ProcessBuilder command =
                    new ProcessBuilder(command(job, root, copy != null ? copy.resolve("work") : folder));
            // Also for bwrap itself, whose environment can be read from inside.
            command.environment().clear();
            return supervisor.run(command, job);
        } finally {
            if (copy != null) {
                Folders.delete(copy);
            }
        }
    }

    private List<String> command(Job job, boolean root, @Nullable Path folder) throws IOException {
        List<String> command = new ArrayList<>();
        if (root) {
            // The limit on processes does not bind root.
            command.addAll(List.of(program("setpriv"), "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
        }
        command.add(program("bwrap"));
        command.addAll(List.of(
                "--unshare-all --unshare-user --disable-userns --die-with-parent --new-session --cap-drop ALL --clearenv --hostname sandbox --ro-bind /usr /usr"
                        .split(" ", -1)));
        for (String name : List.of("/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")) {
            Path path = Path.of(name);
            command.addAll(
                    Files.isSymbolicLink(path)
                            ? List.of("--symlink", Files.readSymbolicLink(path).toString(), name)
                            : List.of("--ro-bind-try", name, name));
        }
        command.addAll(List.of(
                "--proc",
                "/proc",
                "--dev",
                "/dev",
                "--remount-ro",
                "/dev",
                "--size",
                String.valueOf(limits.scratchBytes()),
                "--tmpfs",
                "/tmp"));
        command.addAll(
                folder == null
                        ? List.of("--chdir", "/tmp")
                        : List.of("--ro-bind", folder.toString(), "/work", "--chdir", "/work"));
        Map<String, String> environment =
                new TreeMap<>(Map.of("PATH", String.join(":", PROGRAM_FOLDERS), "HOME", "/tmp", "LANG", "C.UTF-8"));
        environment.putAll(job.environment());
        environment.forEach((name, value) -> command.addAll(List.of("--setenv", name, value)));
        command.addAll(List.of(
                "--remount-ro",
                "/",
                "--",
                "prlimit",
                "--as=" + limits.memoryBytes(),
                "--cpu=" + limits.cpuTime().toSeconds(),
                "--nproc=" + limits.processes(),
                "--fsize=" + limits.scratchBytes(),
                "--nofile=256",
                "--core=0",
                "--"));
        command.addAll(job.command());
        return command;
    }

    private static String program(String name) throws IOException {
        return Supervisor.onPath(name)
                .orElseThrow(() -> new IOException(name + " is not installed"))
                .toString();
    }

    /** The outer folder stays root's, so that nobody can swap anything in it while root is copying or deleting. */
    private static void copyForNobody(Path from, Path outer) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Path target =
                        outer.resolve("work").resolve(from.relativize(file).toString());
                Files.copy(file, target, LinkOption.NOFOLLOW_LINKS);
                if (!Files.isSymbolicLink(target)) {
                    Files.setAttribute(target, "unix:gid", NOBODY);
                    Files.setAttribute(target, "unix:mode", Files.isExecutable(file) ? 0550 : 0440);
                }
            }
        }
        Files.setAttribute(outer, "unix:gid", NOBODY);
        Files.setAttribute(outer, "unix:mode", 0710);
    }
}
