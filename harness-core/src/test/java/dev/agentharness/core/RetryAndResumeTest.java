package dev.agentharness.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.RunStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What may run again after a failure, and what may not. */
class RetryAndResumeTest {
    public static final class Receipt {
        private final List<String> lines = new ArrayList<>();

        public List<String> getLines() {
            return lines;
        }
    }

    private static final RetryPolicy AT_ONCE = RetryPolicy.of(3, Duration.ZERO);

    private final AtomicLong now = new AtomicLong(System.currentTimeMillis());
    private final RunStore store = RunStore.inMemory();
    private final HarnessRuntime runtime = open();
    private final List<String> ran = new CopyOnWriteArrayList<>();

    private HarnessRuntime open() {
        return HarnessRuntime.builder()
                .store(store)
                .pollInterval(Duration.ofHours(1))
                .clock(() -> Instant.ofEpochMilli(now.get()))
                .build();
    }

    @AfterEach
    void close() {
        runtime.close();
    }

    private RunResult<Object> run(RunContext.Body<Object> body) {
        return runtime.run(
                Flow.of("f", String.class, Object.class, (in, run) -> body.run(run)), "", RunOptions.id("r"));
    }

    private boolean write(RunContext run, String name) {
        return run.step(name, Effect.AT_MOST_ONCE, Boolean.class, step -> ran.add(name));
    }

    private Step.Body<String> throwing(Exception... inTurn) {
        return step -> {
            ran.add(step.path());
            throw inTurn[Math.min(ran.size(), inTurn.length) - 1];
        };
    }

    private String requestId() {
        return runtime.pending(RunFilter.all()).items().get(0).id();
    }

    @Test
    void aRefusedRetryLeavesTheEarlierAttemptUnknown() {
        RunResult<Object> result = run(run -> run.step(
                Step.of("pay", Effect.IDEMPOTENT, String.class).retry(AT_ONCE),
                throwing(new IOException("timed out"), new RefusedException("429"))));

        assertThat(result.reason().kind()).isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);
        assertThat(ran).hasSize(3);
    }

    @Test
    void noRetryOfAWriteStartsAfterACancelElsewhere() {
        try (HarnessRuntime other = open()) {
            RunResult<Object> result = run(run ->
                    run.step(Step.of("pay", Effect.IDEMPOTENT, String.class).retry(AT_ONCE), step -> {
                        other.handle("r").cancel();
                        return throwing(new IOException("timed out")).run(step);
                    }));

            assertThat(result.status()).isEqualTo(RunStatus.CANCELLED);
            assertThat(ran).hasSize(1);
        }
    }

    @Test
    void aRenamedWriteIsNoticedAcrossARetry() {
        Function<String, RunContext.Body<Object>> version = name -> run -> run.scope(
                "node", "scope", JsonType.of(Boolean.class), RetryPolicy.of(2, Duration.ofMinutes(1)), inside -> {
                    if (write(inside, name) && name.equals("charge")) {
                        throw new IOException("flaky");
                    }
                    return true;
                });
        run(version.apply("charge"));
        now.addAndGet(60_000);

        assertThat(run(version.apply("charge-card")).reason().kind()).isEqualTo(Reason.Kind.CHANGED_CODE);
        assertThat(ran).containsExactly("charge");
    }

    @ParameterizedTest
    @CsvSource({"AT_MOST_ONCE,1", "READ_ONLY,3"})
    void aScopesRetryReopensNeitherARefusalNorSpentRetries(Effect effect, int attempts) {
        run(run -> run.scope("node", "scope", JsonType.of(String.class), AT_ONCE, inside -> {
            throw new IOException(""
                    + catchThrowable(() -> inside.step(
                            Step.of("s", effect, String.class).retry(AT_ONCE),
                            throwing(
                                    effect == Effect.READ_ONLY
                                            ? new IOException("down")
                                            : new RefusedException("no")))));
        }));

        assertThat(ran).hasSize(attempts);
    }

    @Test
    void aResumeAfterALimitDoesNotReopenAHandledFailure() {
        run(run -> {
            throw new HarnessException(
                    "TURN_LIMIT",
                    ""
                            + catchThrowable(() -> run.step(
                                    "pay", Effect.AT_MOST_ONCE, String.class, throwing(new RefusedException("no")))));
        });
        runtime.handle("r").resume().result();

        assertThat(ran).hasSize(1);
    }

    @Test
    void oneResumeReopensEveryBranchOfAWrappedFailure() {
        RunContext.Body<String> branch =
                inside -> inside.step("w", Effect.AT_MOST_ONCE, String.class, throwing(new RefusedException("no")));
        run(run -> {
            throw new IllegalStateException(catchThrowable(() -> run.parallel("p", List.of(branch, branch, branch))));
        });
        runtime.handle("r").resume().result();

        assertThat(ran).hasSize(6);
    }

    @Test
    void aResolutionThatDoesNotFitIsAskedForAgain() {
        RunContext.Body<Object> body =
                run -> run.step("book", Effect.AT_MOST_ONCE, LocalDate.class, step -> LocalDate.parse(step.path()));
        run(body);
        runtime.resolve(requestId(), Resolution.done("01/02/2027"), "ops");
        run(body);
        assertThat(runtime.pending(RunFilter.all()))
                .singleElement()
                .extracting(PendingRequest::message)
                .asString()
                .contains("01/02/2027");
        runtime.resolve(requestId(), Resolution.done("2027-02-01"), "ops");

        assertThat(run(body).output()).isEqualTo("2027-02-01");
    }

    @Test
    void aForkOfAnOldRunHasItsTimeLeftAndARefusedWriteUsesNoApproval() {
        Step<Boolean> refused = Step.of("first", Effect.AT_MOST_ONCE, Boolean.class)
                .refusedIf(done -> Optional.of(new RefusedException("no")));
        RunContext.Body<Object> body = run -> run.ask("ok", "?", Boolean.class, Duration.ofDays(1))
                && !run.step(refused, step -> false)
                && write(run, "second");
        run(body);
        runtime.answer(requestId(), true, "ann");
        run(body).output();
        now.addAndGet(Duration.ofHours(2).toMillis());
        RunHandle<JsonNode> source = runtime.handle("r");

        RunHandle<JsonNode> fork = source.fork(
                source.history().stream()
                        .filter(event -> event.path().equals("first"))
                        .mapToLong(RunEvent::sequence)
                        .max()
                        .orElseThrow(),
                "fork");
        assertThat(fork.result().reason().kind()).isEqualTo(Reason.Kind.ANSWER);
        runtime.answer(requestId(), true, "ann");

        assertThat(fork.result().status()).isEqualTo(RunStatus.COMPLETED);
        assertThat(source.fork(1, "early").result().reason().kind()).isEqualTo(Reason.Kind.ANSWER);
        assertThatThrownBy(() -> source.fork(1, "bad", List.of())).hasMessageContaining("java.lang.String");
    }

    @Test
    void aFinalFieldIsKeptAndACalledFlowGetsItsOwnInput() {
        Flow<Receipt, Receipt> child = Flow.of("child", Receipt.class, Receipt.class, (receipt, run) -> {
            receipt.getLines().add("child");
            return receipt;
        });
        Receipt own = new Receipt();
        own.getLines().add("own");

        assertThat(run(run -> run.call("c", child, own).getLines() + " " + own.getLines())
                        .output())
                .isEqualTo("[own, child] [own]");
    }

    @Test
    void aResumeRightAfterAPauseWaitsForIt() {
        CompletableFuture<Boolean> slow = new CompletableFuture<>();
        RunHandle<Boolean> run = runtime.start(
                Flow.of("f", String.class, Boolean.class, (in, context) -> slow.join() && write(context, "w")), "");
        run.pause();
        var unused = slow.completeOnTimeout(true, 50, TimeUnit.MILLISECONDS);

        assertThat(run.resume().result().output()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"READ_ONLY, 3, 1", "IDEMPOTENT, 3, 1", "READ_ONLY, 14, 4"})
    void aResultNamesTheLatestAttemptsThatFailedBeforeIt(Effect effect, int attempts, int firstNamed) {
        run(run -> run.step(Step.of("s", effect, String.class).retry(RetryPolicy.of(attempts, Duration.ZERO)), step -> {
            ran.add("");
            if (ran.size() < attempts) {
                throw new IOException("busy " + ran.size());
            }
            return "done";
        }));
        JsonNode retried = runtime.handle("r").history().stream()
                .filter(event -> event.type() == EventType.STEP_DONE)
                .findFirst()
                .orElseThrow()
                .detail()
                .path("retried");
        assertThat(retried.valueStream()
                        .map(each ->
                                each.path("attempt") + " " + each.path("code").asString() + " "
                                        + each.path("message").asString()))
                .containsExactlyElementsOf(IntStream.range(firstNamed, attempts)
                        .mapToObj(n -> n + " IOException busy " + n)
                        .toList());
    }
}
