package dev.agentharness.benchmarks.harness;

import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Mailbox;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.loop.RequestTopic;
import java.time.Duration;
import java.util.Arrays;

/** Plants a cycle between two roles in two runtimes, and times it from the first request to the report. */
public final class Deadlock {
    private static final RequestTopic<String, String> RESEARCH =
            RequestTopic.of("researcher", "question", String.class, String.class, Effect.READ_ONLY);
    private static final RequestTopic<String, String> CLARIFY =
            RequestTopic.of("writer", "question", String.class, String.class, Effect.READ_ONLY);

    private Deadlock() {}

    public static void main(String[] args) throws InterruptedException {
        Flow<String, Boolean> researcher = Flow.of(
                "researcher",
                String.class,
                Boolean.class,
                (in, run) -> RESEARCH.serve(
                        run, "serve", Duration.ofHours(1), (asked, own) -> CLARIFY.request(own, "clarify", "Which?")));
        Flow<String, String> writer =
                Flow.of("writer", String.class, String.class, (in, run) -> RESEARCH.request(run, "research", in));
        try (HarnessRuntime one =
                        HarnessRuntime.builder().store(Main.store(args[0])).build();
                HarnessRuntime other =
                        HarnessRuntime.builder().store(Main.store(args[0])).build()) {
            long[] millis = new long[21];
            for (int i = 0; i < millis.length; i++) {
                RunOptions options = RunOptions.defaults().caller("tenant-" + i, "");
                other.run(researcher, "", options);
                long start = System.nanoTime();
                RunHandle<String> run = one.start(writer, "Owls", options);
                while (run.status() != RunStatus.FAILED) {
                    Thread.sleep(2);
                }
                millis[i] = (System.nanoTime() - start) / 1_000_000;
                Work.expect(Mailbox.DEADLOCK, run.result().reason().code());
            }
            Arrays.sort(millis);
            System.out.printf(
                    "%nA deadlock on %s is reported after %d ms at the median, and %d at most%n",
                    args[0], millis[10], millis[20]);
        }
    }
}
