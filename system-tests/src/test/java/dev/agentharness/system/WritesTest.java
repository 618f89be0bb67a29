package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Reason;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Step;
import dev.agentharness.core.StepContext;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WritesTest extends OnEveryStore {
    private static final Step<String> PAY =
            Step.of("pay", Effect.AT_MOST_ONCE, String.class).arguments(Map.of("amount", 5));

    private String failOnce(StepContext step) throws IOException {
        done.add(step.idempotencyKey());
        if (done.size() == 1) {
            throw new IOException("no reply");
        }
        return "second";
    }

    @Test
    void everyAttemptHasTheSameKeyAndNoOtherStepOrRunHasIt() {
        Step<String> upsert =
                Step.of("upsert", Effect.IDEMPOTENT, String.class).retry(RetryPolicy.of(2, Duration.ZERO));
        Flow<String, String> flow =
                flow(r -> parallel(r, b -> b.step(upsert, this::failOnce)) + r.step(upsert, this::failOnce));
        runtime.run(flow, "", ID).output();
        runtime.handle("r").delete();
        runtime.run(flow, "", ID).output();

        assertThat(done).hasSize(5).allMatch(key -> key.matches("[0-9a-f]{32}"));
        assertThat(done.get(0)).isEqualTo(done.get(1));
        assertThat(done.subList(1, 5)).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"done,by hand,1", "retry,second,2", "notDone,caught NOT_DONE,1"})
    void anUnknownOutcomeReachesNoCatchBlockAndWaitsForItsResolution(String verdict, String output, int attempts) {
        RunHandle<String> run = runtime.start(
                flow(r -> {
                    try {
                        return r.step(PAY, this::failOnce);
                    } catch (StepFailedException e) {
                        return "caught " + e.code();
                    }
                }),
                "");
        assertThat(run.result().reason().kind()).isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);
        PendingRequest request = request("pay");
        assertThat(List.of(request.arguments().toString(), request.message(), request.idempotencyKey()))
                .containsExactly("{\"amount\":5}", "no reply", done.get(0));

        runtime.resolve(
                request.id(),
                Map.of(
                                "done",
                                Resolution.done("by hand"),
                                "retry",
                                Resolution.retry(),
                                "notDone",
                                Resolution.notDone("checked"))
                        .get(verdict),
                "ops");

        assertThat(run.result().output()).isEqualTo(output);
        assertThat(done).hasSize(attempts);
    }

    @Test
    void reconcileSettlesAnUnknownOutcome() {
        assertThat(runtime.run(flow(r -> r.step(PAY.reconcile(step -> Resolution.done("found")), this::failOnce)), "")
                        .output())
                .isEqualTo("found");
        done.clear();
        assertThat(runtime.run(
                                flow(r -> r.step(PAY.reconcile(step -> Resolution.notDone("absent")), this::failOnce)),
                                "")
                        .reason()
                        .message())
                .contains("no reply");
        assertThat(done).hasSize(1);
    }

    @Test
    void notDoneIsNotBelievedWhileTheAttemptRunsAndItsLateResultResolvesIt() {
        Gate gate = new Gate();
        Step<String> slow = PAY.timeout(Duration.ofMillis(20)).reconcile(step -> Resolution.notDone("not yet"));
        RunHandle<String> run = runtime.start(flow(r -> r.step(slow, step -> done.add("paid") ? gate.pass() : "")), "");
        assertThat(run.result().reason().kind()).isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);

        gate.open();

        eventually(() -> run.status() == RunStatus.COMPLETED);
        assertThat(run.result().output()).isEqualTo("passed");
        assertThat(done).hasSize(1);
        assertThat(runtime.pending(RunFilter.all())).isEmpty();
    }

    @Test
    void aLateReadIsInterruptedAndFails() {
        Step<String> read = Step.of("read", Effect.READ_ONLY, String.class)
                .timeout(Duration.ofMillis(20))
                .retry(RetryPolicy.none());

        assertThat(runtime.run(flow(r -> r.step(read, step -> new Gate().pass())), "")
                        .reason()
                        .code())
                .isEqualTo(StepFailedException.TIMEOUT);
    }

    @Test
    void aLongWriteIsNotRunAgainByAReplicaThatJoinsIt() throws InterruptedException {
        Gate gate = new Gate();
        Flow<String, String> flow = flow(r -> r.step(PAY, step -> done.add("paid") ? gate.pass() : ""));
        runtime.start(flow, "", ID);
        gate.awaitReached();
        HarnessRuntime replica = another(builder -> builder.flows(flow));
        CompletableFuture<RunResult<String>> joined = CompletableFuture.supplyAsync(() -> replica.run(flow, "", ID));

        Thread.sleep(kind == Stores.Kind.POSTGRES ? Stores.LEASE.toMillis() * 2 : 100);
        gate.open();

        assertThat(joined.join().output()).isEqualTo("passed");
        assertThat(done).hasSize(1);
        assertThat(runtime.handle("r").history()).noneMatch(event -> event.type() == EventType.RUN_RECOVERED);
    }

    @Test
    void cancelInterruptsReadsLetsWritesFinishAndStartsNothingNew() {
        Gate read = new Gate();
        Gate write = new Gate();
        RunHandle<String> run = runtime.start(
                flow(r -> parallel(
                        r,
                        b -> catchThrowable(() -> b.step("read", Effect.READ_ONLY, String.class, step -> read.pass()))
                                + write(b, "after-read"),
                        b -> b.step(PAY, step -> write.pass()) + write(b, "after-write"),
                        b -> ask(b, "q"))),
                "",
                ID);
        read.awaitReached();
        write.awaitReached();

        assertThat(another(builder -> builder).handle("r").cancel()).isTrue();
        write.open();

        assertThat(run.result().status()).isEqualTo(RunStatus.CANCELLED);
        assertThat(run.history())
                .filteredOn(event -> event.type() == EventType.STEP_DONE)
                .extracting(RunEvent::path)
                .containsExactly("p/[1]/pay");
        assertThat(done).isEmpty();
        assertThat(runtime.pending(RunFilter.all())).isEmpty();
        assertThat(run.cancel()).isFalse();
    }

    @Test
    void noWriteStartsAfterACancelThatTheOwnerHasNotPolledYet() {
        Gate gate = new Gate();
        RunHandle<String> run = another(builder -> builder.pollInterval(Duration.ofHours(1)))
                .start(flow(r -> gate.pass() + write(r, "w")), "", ID);
        gate.awaitReached();

        runtime.handle("r").cancel();
        gate.open();

        assertThat(run.result().toString()).endsWith("CANCELLED: It was cancelled.");
        assertThat(done).isEmpty();
    }

    @Test
    void anOldOwnerSaysNothingAboutAnIntentThatItNeverStored() {
        Gate gate = new Gate();
        RunHandle<String> old = another(builder -> builder.pollInterval(Duration.ofHours(1)))
                .start(flow(r -> gate.pass() + write(r, "w")), "", ID);
        gate.awaitReached();
        try (RunStore store = stores.open()) {
            StoredRun run = store.find("", "r").orElseThrow();
            store.disown(run.uid(), run.epoch(), Long.MAX_VALUE - 1);
            gate.open();
            old.result(Duration.ofMillis(200));

            assertThat(store.inbox(run.uid(), 0)).isEmpty();
        }
    }

    @Test
    void eachResultIsStoredOnce() {
        runtime.run(
                        flow(r -> IntStream.range(0, 100)
                                .map(i -> r.step("s" + i, Effect.IDEMPOTENT, String.class, step -> "x".repeat(10_000))
                                        .length())
                                .sum()),
                        "",
                        ID)
                .output();

        assertThat(runtime.handle("r").history().stream()
                        .mapToInt(event -> ("" + event.arguments() + event.value() + event.detail()).length())
                        .sum())
                .isBetween(1_000_000, 1_020_000);
    }
}
