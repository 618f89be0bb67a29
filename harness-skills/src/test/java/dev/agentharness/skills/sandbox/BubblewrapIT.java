package dev.agentharness.skills.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunStatus;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillContext;
import dev.agentharness.skills.SkillPipeline;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.packages.SkillPackages;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Each limit of the real sandbox, against files and a listener that the test makes. */
class BubblewrapIT {
    private static final SandboxLimits LIMITS =
            new SandboxLimits(128 << 20, Duration.ofSeconds(1), 8, 1 << 20, 10_000, Duration.ofSeconds(30), 2);

    private final Sandbox sandbox = Sandbox.bubblewrap(LIMITS);
    private final String marker = "9" + ThreadLocalRandom.current().nextInt(1_000_000, 9_000_000);

    @TempDir
    Path folder;

    private Sandbox.Outcome python(String code) {
        return RunCodeSkill.python(sandbox)
                .execute(new RunCodeSkill.Program(code), SkillContext.standalone(Caller.ANONYMOUS))
                .orThrow();
    }

    private Sandbox.Outcome shell(String line, Duration timeout) throws Exception {
        return sandbox.run(new Sandbox.Job(List.of("sh", "-c", line), folder, "", Map.of(), timeout));
    }

    private long sleepers() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").endsWith("/sleep " + marker))
                .count();
    }

    private void awaitSleepers(int count) throws InterruptedException {
        for (int tries = 0; sleepers() != count; tries++) {
            assertThat(tries).as("waiting for %d processes", count).isLessThan(1_000);
            Thread.sleep(10);
        }
    }

    @Test
    void codeRunsAndNothingIsKept() {
        assertThat(python("open('/tmp/x', 'w').write('é'); print(open('/tmp/x').read())")
                        .output())
                .isEqualTo("é\n");
        assertThat(python("open('/tmp/x')").errors()).contains("FileNotFoundError");
    }

    @Test
    void thereIsNoNetwork() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(python("import socket; socket.create_connection(('127.0.0.1', " + listener.getLocalPort()
                                    + "), 2)")
                            .errors())
                    .contains("ConnectionRefusedError");
        }
    }

    @Test
    void itsFolderCanBeReadNothingElseOfTheHostCanAndNothingCanBeChanged(@TempDir Path elsewhere) throws Exception {
        Files.writeString(folder.resolve("own.txt"), "own");
        Files.createSymbolicLink(folder.resolve("link"), Files.writeString(elsewhere.resolve("secret.txt"), "secret"));

        Sandbox.Outcome outcome = shell(
                "cat own.txt link " + elsewhere
                        + "/secret.txt; for f in own.txt /x /usr/x /dev/shm/x; do (echo >$f) && echo wrote $f; done",
                null);

        assertThat(outcome.output()).isEqualTo("own");
        assertThat(folder.resolve("own.txt")).hasContent("own");
    }

    @Test
    void theEnvironmentIsClean() throws Exception {
        assertThat(shell("env; tr '\\0' '\\n' </proc/1/environ", null)
                        .output()
                        .lines()
                        .map(line -> line.split("=", -1)[0]))
                .contains("PATH")
                .isSubsetOf("PATH", "HOME", "LANG", "PWD");
    }

    @Test
    void memoryScratchCpuAndProcessesAreLimited() {
        assertThat(python("x = bytearray(200 << 20)").errors()).contains("MemoryError");
        assertThat(python("for i in range(4): open(f'/tmp/{i}', 'wb').write(bytes(500000))")
                        .errors())
                .contains("No space left");
        assertThat(python("while True: pass"))
                .matches(outcome -> outcome.end() == Sandbox.End.EXITED && outcome.exitCode() > 128);
        Sandbox.Outcome forks = python(
                "import os, time\nfor i in range(30):\n  if os.fork() == 0: time.sleep(20); os._exit(0)\n  print(i)");
        assertThat(forks.errors()).contains("BlockingIOError");
        assertThat(forks.output().lines().count()).isBetween(1L, 7L);
    }

    @Test
    void outputAndTimeAreLimitedAndNoProcessIsLeft() throws Exception {
        Sandbox.Outcome flood = shell("yes", null);
        assertThat(flood.end()).isEqualTo(Sandbox.End.TOO_MUCH_OUTPUT);
        assertThat(flood.output()).hasSize(10_000);

        assertThat(shell("setsid sleep " + marker + " & sleep " + marker, Duration.ofMillis(300))
                        .end())
                .isEqualTo(Sandbox.End.TIMED_OUT);
        awaitSleepers(0);
    }

    @Test
    void jobsWaitUnderTheCapAndCancellingARunEndsItsWholeTree() throws InterruptedException {
        Flow<RunCodeSkill.Program, Sandbox.Outcome> flow = SkillPipeline.of("code", RunCodeSkill.python(sandbox));
        RunCodeSkill.Program program =
                new RunCodeSkill.Program("import os; os.system('setsid sleep " + marker + " & sleep " + marker + "')");
        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            List<RunHandle<Sandbox.Outcome>> runs =
                    Stream.generate(() -> runtime.start(flow, program)).limit(3).toList();
            awaitSleepers(4);
            Thread.sleep(300);
            assertThat(sleepers()).isEqualTo(4);

            runs.forEach(RunHandle::cancel);

            assertThat(runs).allMatch(run -> run.result().status() == RunStatus.CANCELLED);
            awaitSleepers(0);
        }
    }

    @Test
    void aPackagesScriptRunsAndItsSmokeCommandShowsAMissingImport() throws IOException {
        Path root = Files.createDirectories(folder.resolve("add"));
        Files.writeString(root.resolve("SKILL.md"), "---\nname: add\ndescription: Adds\n---\n");
        Files.writeString(root.resolve("skill.yaml"), "entry: add.py\nsmoke: [python3, -c, import no_such_module]");
        Files.writeString(root.resolve("add.py"), "import json, sys; print(sum(json.load(sys.stdin).values()))");
        SkillPackages packages = SkillPackages.load(folder, sandbox);
        SkillRegistry registry = SkillRegistry.of(packages.skills());

        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            assertThat(runtime.run(
                                    Flow.of(
                                            "f",
                                            String.class,
                                            JsonNode.class,
                                            (in, run) -> SkillCaller.call(run, "c", registry, "add", in)
                                                    .orThrow()),
                                    "{\"a\":1,\"b\":2}")
                            .output()
                            .asInt())
                    .isEqualTo(3);
        }
        assertThatThrownBy(() -> packages.packages().get(0).smokeTest(sandbox)).hasMessageContaining("no_such_module");
        assertThat(sandbox.whyNot("no-such-program")).isPresent();
    }
}
