package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Bounds;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Page;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunInfo;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Spend;
import dev.agentharness.core.Step;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.event.Subscription;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class LifecycleTest extends OnEveryStore {
    @Test
    void theIdIsTheRunsIdempotencyKeyWithinItsTenant() {
        Flow<String, String> flow = flow(r -> write(r, "w"));
        List<HarnessRuntime> replicas = List.of(runtime, another(builder -> builder));
        var callers = IntStream.range(0, 8)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> replicas.get(i % 2).run(flow, "in", ID).output(), task -> new Thread(task).start()))
                .toList();

        assertThat(callers.stream().map(CompletableFuture::join)).containsOnly("w");
        assertThat(done).hasSize(1);
        assertThatThrownBy(() -> runtime.run(flow, "other", ID)).hasMessageContaining("another input");
        assertThatThrownBy(() -> runtime.run(Flow.of("g", String.class, String.class, (in, r) -> in), "in", ID))
                .hasMessageContaining("belongs to the flow \"f\"");
        runtime.run(flow, "other", ID.caller("acme", "ann")).output();
        assertThat(done).hasSize(2);
    }

    @Test
    void aPauseStopsBeforeTheNextStepAndKeepsTheReadInFlight() {
        Gate gate = new Gate();
        RunHandle<String> run = runtime.start(
                flow(r -> r.step("read", Effect.READ_ONLY, String.class, step -> done.add("read") ? gate.pass() : "")
                        + write(r, "w")),
                "");
        gate.awaitReached();
        run.pause();
        gate.open();
        assertThat(run.result().status()).isEqualTo(RunStatus.PAUSED);
        assertThat(done).containsExactly("read");

        assertThat(run.resume().result().output()).isEqualTo("passedw");
        assertThat(done).containsExactly("read", "w");
        assertThatThrownBy(run::resume).hasMessageContaining("is COMPLETED");
    }

    @Test
    void aWaitingRunIsPausedAndCancelledByAProcessThatLacksItsFlow() {
        runtime.run(flow(r -> ask(r, "q") + write(r, "w")), "", ID);
        RunHandle<JsonNode> operators = another(builder -> builder).handle("r");

        operators.pause();
        answer("q", "yes");
        assertThat(operators.result().status()).isEqualTo(RunStatus.PAUSED);
        operators.cancel();

        assertThat(operators.result().status()).isEqualTo(RunStatus.CANCELLED);
        assertThat(done).isEmpty();
    }

    @Test
    void closeLetsAWriteFinishAndTheNextRuntimeCarriesOn() {
        Gate write = new Gate();
        Gate read = new Gate();
        Flow<String, String> flow = flow(r -> parallel(
                        r,
                        b -> b.step(
                                "slow",
                                Effect.AT_MOST_ONCE,
                                String.class,
                                step -> done.add("slow") ? write.pass() : ""),
                        b -> b.step("read", Effect.READ_ONLY, String.class, step -> {
                            step.onCancel(write::open);
                            return read.pass();
                        }))
                + write(r, "w"));
        CompletableFuture<RunResult<String>> caller = CompletableFuture.supplyAsync(() -> runtime.run(flow, "", ID));
        write.awaitReached();
        read.awaitReached();

        runtime.close();
        assertThat(caller.join().status()).isEqualTo(RunStatus.RUNNING);
        assertThat(done).containsExactly("slow");
        read.open();

        HarnessRuntime next = another(builder -> builder.flows(flow));
        eventually(() -> done.contains("w"));
        assertThat(next.handle("r").result().output().asString()).isEqualTo("[passed, passed]w");
        assertThatThrownBy(() -> runtime.run(flow, "")).hasMessageContaining("closed");
    }

    @Test
    void aWriteThatOutlastsTheDrainStillDeliversItsResult() {
        Gate gate = new Gate();
        Flow<String, String> flow = flow(
                r -> r.step("slow", Effect.AT_MOST_ONCE, String.class, step -> done.add("slow") ? gate.pass() : ""));
        HarnessRuntime hasty = another(builder -> builder.drainTimeout(Duration.ofMillis(20)));
        hasty.start(flow, "", ID);
        gate.awaitReached();
        hasty.close();
        assertThat(runtime.run(flow, "", ID).reason().kind()).isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);

        gate.open();

        eventually(() -> runtime.handle("r").status() == RunStatus.COMPLETED);
        assertThat(done).hasSize(1);
    }

    @Test
    void runsOverTheCapWaitInTheStore() {
        Gate gate = new Gate();
        AtomicInteger active = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        Flow<String, String> flow = flow(r -> r.step("s", Effect.READ_ONLY, Integer.class, step -> {
            most.accumulateAndGet(active.incrementAndGet(), Math::max);
            gate.pass();
            return active.decrementAndGet();
        }));
        HarnessRuntime capped = another(builder -> builder.maxActiveRuns(3));
        List<RunHandle<String>> runs =
                Stream.generate(() -> capped.start(flow, "")).limit(40).toList();
        assertThat(runs.get(39).history())
                .extracting(RunEvent::type)
                .containsExactly(EventType.RUN_STARTED, EventType.RUN_QUEUED);
        eventually(() -> active.get() == 3);

        gate.open();

        eventually(() ->
                capped.list(RunFilter.all().status(RunStatus.COMPLETED)).items().size() == 40);
        assertThat(most).hasValue(3);
    }

    @ParameterizedTest
    @CsvSource({"TURNS", "TOKENS", "COST", "ACTIVE_TIME"})
    void aBoundCoversChildFlowsSurvivesARestartAndCanBeRaised(String bound) {
        Flow<String, String> child = flow(r ->
                r.step(Step.of("turn", Effect.READ_ONLY, Boolean.class).countedAsTurn(), step -> {
                    step.report(Spend.ofCall(60, 40, BigDecimal.ONE));
                    clock.advance(Duration.ofMinutes(1));
                    return done.add("turn");
                }));
        Flow<String, String> flow =
                flow(r -> r.call("a", child, "") + ask(r, "q") + r.call("b", child, "") + r.call("c", child, ""));
        Bounds usual = Bounds.defaults();
        runtime.run(
                flow,
                "",
                ID.bounds(Map.of(
                                "TURNS",
                                usual.withTurns(2),
                                "TOKENS",
                                usual.withTokens(200),
                                "COST",
                                usual.withCost(new BigDecimal("2")),
                                "ACTIVE_TIME",
                                usual.withActiveTime(Duration.ofMinutes(2)))
                        .get(bound)));
        runtime.close();
        runtime = another(builder -> builder.flows(flow));
        clock.advance(Duration.ofDays(1));
        answer("q", "-");

        assertThat(runtime.handle("r").result().reason())
                .extracting(Reason::kind, Reason::code)
                .containsExactly(Reason.Kind.BOUND, bound);
        assertThat(done).hasSize(2);
        assertThat(runtime.resume("r", ID.bounds(usual)).result())
                .extracting(RunResult::status, RunResult::spend)
                .containsExactly(RunStatus.COMPLETED, new Spend(3, 180, 120, new BigDecimal("3"), 0));
    }

    @Test
    void runsAreListedInPagesAndDeletedByAge() {
        Flow<String, String> flow =
                Flow.of("f", String.class, String.class, (in, r) -> in.equals("5") ? ask(r, "q") : in);
        Instant start = clock.instant();
        for (int i = 0; i < 7; i++) {
            runtime.run(flow, "" + i, RunOptions.id("r" + i).caller(i % 2 == 0 ? "even" : "odd", "u"));
            clock.advance(Duration.ofHours(1));
        }
        Page<RunInfo> first = runtime.list(RunFilter.all().tenant("even").limit(3));

        assertThat(first).extracting(RunInfo::id).containsExactly("r6", "r4", "r2");
        assertThat(runtime.list(RunFilter.all()
                        .tenant("even")
                        .limit(3)
                        .after(first.next().orElseThrow())))
                .extracting(RunInfo::id)
                .containsExactly("r0");
        assertThat(runtime.list(RunFilter.all()
                        .createdFrom(start.plusSeconds(3600))
                        .createdBefore(start.plusSeconds(3 * 3600))))
                .extracting(RunInfo::id)
                .containsExactly("r2", "r1");
        assertThat(runtime.list(RunFilter.all().flow("f").status(RunStatus.WAITING)))
                .extracting(RunInfo::id)
                .containsExactly("r5");
        assertThat(runtime.deleteFinished(Duration.ofMinutes(90))).isEqualTo(5);
        assertThat(runtime.list(RunFilter.all())).extracting(RunInfo::id).containsExactly("r6", "r5");
    }

    @Test
    void eventsComeLiveOrFromAnyPositionInAnyProcessAndASlowListenerHoldsNothingUp() {
        Gate gate = new Gate();
        RunHandle<String> run = runtime.start(
                flow(r -> write(r, "w")
                        + r.step(
                                Step.of("talk", Effect.READ_ONLY, String.class).retry(RetryPolicy.of(2, Duration.ZERO)),
                                step -> {
                                    gate.pass();
                                    step.emit("try " + done.size());
                                    if (done.add("talk") && done.size() == 2) {
                                        throw new IOException("cut");
                                    }
                                    return "said";
                                })),
                "",
                ID);
        gate.awaitReached();
        List<String> local = new CopyOnWriteArrayList<>();
        List<Long> remote = new CopyOnWriteArrayList<>();
        CompletableFuture<Boolean> stuck = new CompletableFuture<>();
        run.events(0, event -> stuck.join());
        Subscription live = run.events(
                3, event -> local.add(event.type() + " " + event.value().asString("")));
        another(builder -> builder).handle("r").events(1, event -> remote.add(event.sequence()));

        gate.open();
        run.result().output();
        live.catchUp();

        assertThat(local)
                .containsExactly(
                        "TEXT_DELTA try 1", "TEXT_RESET ", "TEXT_DELTA try 2", "STEP_DONE said", "RUN_COMPLETED wsaid");
        eventually(() -> remote.equals(List.of(2L, 3L, 4L, 5L)));
        stuck.complete(true);
    }

    @Test
    void aForkKeepsThePrefixWritesAnewAndInheritsNoUnusedApproval() {
        RunHandle<String> run = runtime.start(
                flow(r -> r.step("draft", Effect.READ_ONLY, String.class, step -> "draft" + done.size())
                        + ask(r, "ok")
                        + r.step("send", Effect.IDEMPOTENT, Boolean.class, step -> done.add(step.idempotencyKey()))),
                "");
        answer("ok", "+");
        run.result().output();
        BiFunction<EventType, String, Long> at = (type, path) -> run.history().stream()
                .filter(event -> event.type() == type && event.path().equals(path))
                .findFirst()
                .orElseThrow()
                .sequence();

        assertThatThrownBy(() -> run.fork(at.apply(EventType.WRITE_STARTED, "send"), "x"))
                .hasMessageContaining("has started");
        assertThat(run.fork(at.apply(EventType.STEP_DONE, "send"), "after")
                        .result()
                        .output())
                .isEqualTo("draft0+true");
        assertThatThrownBy(() -> run.fork(1, "after")).hasMessageContaining("already a run");
        assertThat(done).hasSize(1);

        RunHandle<String> approved = run.fork(at.apply(EventType.STEP_DONE, "ok"), "approved");
        assertThat(approved.result().status()).isEqualTo(RunStatus.WAITING);
        answer("ok", "again");
        assertThat(approved.result().output()).isEqualTo("draft0againtrue");

        RunHandle<String> edited = run.fork(at.apply(EventType.STEP_DONE, "draft"), "edited", "better");
        answer("ok", "+");
        assertThat(edited.result().output()).isEqualTo("better+true");
        assertThat(done).hasSize(3).doesNotHaveDuplicates();
    }
}
