package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.StepContext;
import dev.agentharness.core.StepInterceptor;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.ForwardingStore;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import dev.agentharness.testkit.CrashSweep;
import dev.agentharness.testkit.TestClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class RandomFlowsTest {
    @Property(seed = "4", tries = 60, shrinking = ShrinkingMode.OFF)
    void everyCrashPointGivesTheModelsResult(@ForAll long seed) {
        RandomFlow program = RandomFlow.generate(seed);
        List<RandomFlow.World> worlds = new ArrayList<>();

        CrashSweep.Report report = CrashSweep.verify(() -> {
            RandomFlow.World world = new RandomFlow.World();
            worlds.add(world);
            return CrashSweep.scenario(program.flow(world), "")
                    .observing(world::effects)
                    .answering(request -> request.arguments().asString());
        });

        List<String> effects = new ArrayList<>();
        assertThat(RandomFlow.actual(report.undisturbed())).isEqualTo(program.expected(effects));
        assertThat(worlds.get(0).effects()).containsExactlyInAnyOrderElementsOf(effects);
        assertThat(report.crashes()).isPositive();
    }

    /** An owner freezes at a commit or in a write, loses the run, and wakes while or after another carries it on. */
    @Property(seed = "5", tries = 150, shrinking = ShrinkingMode.OFF)
    void anOldOwnerThatWakesChangesNothing(@ForAll long seed, @ForAll Stores.Kind kind) throws IOException {
        RandomFlow program = RandomFlow.generate(seed);
        Random random = new Random(seed);
        RandomFlow.World world = new RandomFlow.World();
        Flow<String, String> flow = program.flow(world);
        Stores stores = Stores.create(kind, Files.createDirectories(Path.of("target", "random")));
        TestClock clock = TestClock.skipping();
        Freezing frozen = new Freezing(stores.open(), 2 + random.nextInt(12));
        try (RunStore admin = stores.open();
                HarnessRuntime old =
                        stores.runtime(frozen).intercept(frozen).clock(clock).build();
                HarnessRuntime next = stores.runtime().clock(clock).build()) {
            CompletableFuture<RunResult<String>> oldResult =
                    CompletableFuture.supplyAsync(() -> drive(old, flow, true), task -> new Thread(task).start());
            CompletableFuture.anyOf(frozen.reached, oldResult).join();
            admin.find("", "r").ifPresent(run -> admin.disown(run.uid(), run.epoch(), 0));
            if (random.nextBoolean()) {
                frozen.thawed
                        .completeOnTimeout(true, random.nextInt(10), TimeUnit.MILLISECONDS)
                        .join();
            }

            RunResult<String> meanwhile = drive(next, flow, false);
            frozen.thawed.complete(true);

            List<String> effects = new ArrayList<>();
            String expected = program.expected(effects);
            if (meanwhile.reason().kind() != Reason.Kind.UNKNOWN_OUTCOME) {
                assertThat(RandomFlow.actual(meanwhile)).isEqualTo(expected);
            }
            assertThat(RandomFlow.actual(oldResult.join())).isEqualTo(expected);
            old.close();
            assertThat(world.effects()).containsExactlyInAnyOrderElementsOf(effects);
            List<RunEvent> history = next.handle("r").history();
            assertThat(history)
                    .extracting(RunEvent::sequence)
                    .containsExactlyElementsOf(
                            LongStream.rangeClosed(1, history.size()).boxed().toList());
            assertThat(history.stream()
                            .filter(event -> event.type() == EventType.STEP_DONE)
                            .map(RunEvent::path))
                    .doesNotHaveDuplicates();
        }
    }

    /** Answers every question. Nobody resolves an unknown outcome: the old owner's own report must do that. */
    private static RunResult<String> drive(HarnessRuntime runtime, Flow<String, String> flow, boolean waitForUnknown) {
        AtomicReference<RunResult<String>> result = new AtomicReference<>();
        OnEveryStore.eventually(() -> {
            result.set(runtime.run(flow, "", RunOptions.id("r")));
            for (PendingRequest request : runtime.pending(RunFilter.all())) {
                if (request.kind() == PendingRequest.Kind.QUESTION) {
                    Throwable refusal = catchThrowable(() ->
                            runtime.answer(request.id(), request.arguments().asString(), "test"));
                    assertThat(refusal == null || refusal.getMessage().contains("not open"))
                            .as("%s", refusal)
                            .isTrue();
                }
            }
            return result.get().status() != RunStatus.WAITING
                    || (!waitForUnknown && result.get().reason().kind() == Reason.Kind.UNKNOWN_OUTCOME);
        });
        return result.get();
    }

    /** Stops a whole runtime at its n-th commit or write. */
    private static final class Freezing extends ForwardingStore implements StepInterceptor {
        final CompletableFuture<Boolean> reached = new CompletableFuture<>();
        final CompletableFuture<Boolean> thawed = new CompletableFuture<>();
        private final AtomicInteger left;

        Freezing(RunStore store, int at) {
            super(store);
            left = new AtomicInteger(at);
        }

        private void pass(int cost) {
            if (left.addAndGet(-cost) <= 0) {
                reached.complete(true);
                thawed.join();
            }
        }

        @Override
        public boolean[] commit(List<Commit> commits) {
            pass(1);
            return super.commit(commits);
        }

        // A frozen process claims nothing, and one that was just claiming would hold the run as a lease does.
        @Override
        public List<StoredRun> claimDue(Set<String> flows, long now, int limit, String owner) {
            return List.of();
        }

        @Override
        public Object around(StepContext step, Callable<Object> next) throws Exception {
            pass(step.effect() == Effect.READ_ONLY ? 0 : 1);
            return next.call();
        }
    }
}
