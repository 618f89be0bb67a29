package dev.agentharness.skills.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Caller;
import dev.agentharness.skills.SkillContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WithoutASandboxTest {
    @TempDir
    Path folder;

    public static void main(String[] args) {
        System.out.println(RunCodeSkill.python(Sandbox.bubblewrap())
                .execute(new RunCodeSkill.Program("print(1)"), SkillContext.standalone(Caller.ANONYMOUS))
                .errorMessage());
    }

    @Test
    void withNoBubblewrapScriptsAreRefused() throws Exception {
        ProcessBuilder child = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                getClass().getName());
        child.environment().put("PATH", folder.toString());

        assertThat(child.redirectErrorStream(true).start().getInputStream())
                .asString(UTF_8)
                .contains("Scripts are refused", "bwrap is not installed", "unsafeNoIsolation");
    }

    /** No container engine is run: a script stands in its place and notes its command lines. */
    @Test
    void theContainerEngineIsToldEveryLimitAndToRemoveALateContainer() throws Exception {
        Path engine = Files.writeString(
                folder.resolve("engine"),
                "#!/bin/sh\nprintf '%s\\n' \"$@\" >>\"$0.log\"\n[ \"$1\" = rm ] || sleep 60\n");
        assertThat(engine.toFile().setExecutable(true)).isTrue();
        Path work = Files.createDirectory(folder.resolve("a,b")).toRealPath();

        Sandbox.Outcome outcome = Sandbox.container(engine.toString(), "python:3", SandboxLimits.defaults())
                .run(new Sandbox.Job(List.of("python3", "--privileged"), work, "", Map.of(), Duration.ofSeconds(1)));

        List<String> told = Files.readAllLines(folder.resolve("engine.log"));
        assertThat(outcome.end()).isEqualTo(Sandbox.End.TIMED_OUT);
        assertThat(told)
                .contains(
                        "--network=none",
                        "--read-only",
                        "--cap-drop=ALL",
                        "--pull=never",
                        "--memory=536870912",
                        "--pids-limit=16",
                        "--ulimit=cpu=20",
                        "--mount=type=bind,readonly,target=/work,\"source=" + work + "\"")
                .endsWith(
                        "--entrypoint=python3",
                        "python:3",
                        "--privileged",
                        "rm",
                        "--force",
                        told.get(3).replace("--name=", ""));
    }
}
