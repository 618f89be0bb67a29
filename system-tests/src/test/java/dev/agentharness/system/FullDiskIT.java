package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fills a real file system of 2 MB, mounted for one child process alone. */
class FullDiskIT {
    private static final Flow<Integer, Integer> FLOW = Flow.of(
            "f",
            Integer.class,
            Integer.class,
            (n, run) -> n
                    + run.step("w", Effect.IDEMPOTENT, String.class, step -> "x".repeat(20_000))
                            .length());

    @TempDir
    Path folder;

    public static void main(String[] args) throws IOException {
        Path ballast = Files.write(Path.of(args[0], "ballast"), new byte[1_200_000]);
        try (HarnessRuntime runtime = HarnessRuntime.open(Path.of(args[0], "runs.db"))) {
            AtomicInteger next = new AtomicInteger();
            System.out.println("thrown "
                    + catchThrowable(() -> IntStream.range(0, 1_000)
                            .forEach(n -> runtime.run(FLOW, next.incrementAndGet(), RunOptions.id("r" + next))
                                    .output())));
            Files.delete(ballast);
            boolean kept = next.get() > 1
                    && IntStream.range(1, next.get())
                            .allMatch(n -> runtime.handle("r" + n).status() == RunStatus.COMPLETED);
            System.out.println("kept " + kept);
            System.out.println("resumed "
                    + (runtime.run(FLOW, next.get(), RunOptions.id("r" + next)).output() - next.get()));
        }
    }

    @Test
    void theCallFailsWithTheCauseAndNothingAcknowledgedIsLost() throws IOException {
        List<String> ownDisk = List.of(
                "unshare",
                "--user",
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                "mount -t tmpfs -o size=2m tmpfs \"$0\" && exec \"$@\"",
                folder.toString());
        try (Child child = Child.start(ownDisk, List.of(), FullDiskIT.class, folder)) {
            assertThat(child.await("thrown")).contains("StoreException", "runs.db", "the disk is full");
            assertThat(child.await("kept")).isEqualTo("true");
            assertThat(child.await("resumed")).isEqualTo("20000");
        }
    }
}
