package dev.agentharness.skills;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Caller;
import dev.agentharness.core.ContextCarrier;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Spend;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.json.Sensitive;
import dev.agentharness.core.store.RunStore;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import jakarta.validation.constraints.Positive;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

class PipelineTest {
    record Pay(@Positive int amount, @Sensitive String card) {}

    record Paid(
            String receipt,
            @Sensitive String token,
            @Sensitive int pin) {}

    private static final Pay FIVE = new Pay(5, "4111");
    private static final RunOptions ID = RunOptions.id("r");

    private final AtomicLong now = new AtomicLong(System.currentTimeMillis());
    private final HarnessRuntime runtime = HarnessRuntime.builder()
            .store(RunStore.inMemory())
            .clock(() -> Instant.ofEpochMilli(now.get()))
            .build();
    private final List<Integer> paid = new CopyOnWriteArrayList<>();
    private final List<AuditEvent> audit = new CopyOnWriteArrayList<>();
    private volatile Exception trouble;

    @AfterEach
    void close() {
        runtime.close();
    }

    private Skill<Pay, Paid> pay(Effect effect) {
        return Skill.of(
                SkillSpec.of("pay", "Pays", effect).withRetry(RetryPolicy.of(3, Duration.ZERO)),
                Pay.class,
                Paid.class,
                (in, context) -> {
                    paid.add(in.amount());
                    if (trouble != null) {
                        throw trouble;
                    }
                    return new Paid("paid " + in.amount(), "tok-secret", 1234);
                });
    }

    private RunResult<String> call(Skill<Pay, Paid> skill, RunOptions options) {
        return runtime.run(
                Flow.of("f", Integer.class, String.class, (amount, run) -> {
                    SkillResult<Paid> result = SkillCaller.call(run, "call", skill, new Pay(amount, "4111-secret"));
                    return result.success()
                            ? (result.value() == null ? "" : result.value().receipt()) + result.warnings()
                            : result.errorCode() + ": " + result.errorMessage();
                }),
                5,
                options);
    }

    private String call(Skill<Pay, Paid> skill) {
        return call(skill, RunOptions.defaults()).output();
    }

    private PendingRequest request() {
        return runtime.pending(RunFilter.all()).items().get(0);
    }

    @Test
    void theResultCarriesWhatTheSkillSaidAndItsSpendCounts() {
        Skill<Pay, String> skill = Skill.of(
                SkillSpec.of("judge", "Judges", Effect.READ_ONLY).withVersion("2"),
                Pay.class,
                String.class,
                (in, context) -> {
                    context.confidence(0.4);
                    context.reasoning("a hunch");
                    context.warn("stale");
                    context.metadata("source", "cache");
                    context.report(Spend.ofCall(7, 3, BigDecimal.ONE));
                    return context.caller().user() + context.option("region").orElseThrow();
                });
        Flow<Pay, SkillResult<String>> flow = Flow.of(
                "f",
                new TypeReference<Pay>() {},
                new TypeReference<SkillResult<String>>() {},
                (in, run) -> SkillCaller.call(run, "c", skill, in));

        RunResult<SkillResult<String>> result =
                runtime.run(flow, FIVE, ID.caller("acme", "ann").option("region", "@eu"));

        assertThat(result.output())
                .isEqualTo(new SkillResult<>(
                        true,
                        "ann@eu",
                        null,
                        null,
                        List.of("stale"),
                        "judge",
                        "2",
                        result.output().duration(),
                        0.4,
                        "a hunch",
                        Map.of("source", "cache"),
                        null));
        assertThat(result.spend().tokens()).isEqualTo(10);
    }

    @Test
    void aCallerWithoutTheRoleNeitherSeesNorCallsAndIsAudited() {
        Skill<Pay, Paid> guarded = pay(Effect.AT_MOST_ONCE)
                .withSpec(spec -> spec.withRoles("finance").withApproval())
                .with(Guards.audit(audit::add));
        SkillRegistry registry = SkillRegistry.of(List.of(guarded));
        Flow<String, String> model = Flow.of(
                "m",
                String.class,
                String.class,
                (in, run) -> SkillCaller.call(run, "c", registry, "pay", in).errorMessage());

        assertThat(call(guarded)).startsWith("FORBIDDEN");
        assertThat(runtime.run(model, "{\"amount\":5}").output()).isEqualTo("There is no skill \"pay\". There are: .");
        assertThat(audit).extracting(event -> event.result().errorCode()).containsExactly("FORBIDDEN", "FORBIDDEN");
        assertThat(call(guarded, ID.caller(Caller.of("", "ann", "finance"))).status())
                .isEqualTo(RunStatus.WAITING);
        assertThat(paid).isEmpty();
    }

    @Test
    void aPersonApprovesEditsOrRejects() {
        Skill<Pay, Paid> guarded =
                pay(Effect.AT_MOST_ONCE).withApproval(in -> in.amount() > 1).withFallback(pay(Effect.AT_MOST_ONCE));
        Function<Approval, String> decide = approval -> {
            RunOptions id = RunOptions.id(approval.decision().name());
            call(guarded, id);
            assertThat(request().arguments().at("/arguments/amount").asInt()).isEqualTo(5);
            runtime.answer(request().id(), approval, "boss");
            return call(guarded, id).output();
        };

        assertThat(decide.apply(Approval.approve())).isEqualTo("paid 5[]");
        assertThat(decide.apply(Approval.edit(new Pay(2, "x")))).startsWith("paid 2[A person changed");
        assertThat(decide.apply(Approval.reject("Too much.")))
                .isEqualTo("NOT_APPROVED: A person rejected the call. Too much.");
        assertThat(call(pay(Effect.AT_MOST_ONCE).withApproval(in -> in.amount() > 100)))
                .isEqualTo("paid 5[]");
        assertThat(paid).containsExactly(5, 2, 5);
    }

    @Test
    void aBadEditIsAskedAgainAndSilenceIsNoApprovalEvenIfTheRuleIsDropped() {
        Skill<Pay, Paid> guarded = pay(Effect.AT_MOST_ONCE).withSpec(SkillSpec::withApproval);
        call(guarded, ID);
        runtime.answer(request().id(), Approval.edit(Map.of("amount", -1)), "boss");
        call(pay(Effect.AT_MOST_ONCE), ID);
        assertThat(request().arguments().get("problem").asString()).contains("amount");

        now.addAndGet(Duration.ofDays(7).toMillis());

        assertThat(call(guarded, ID).output()).startsWith("NOT_APPROVED");
        assertThat(paid).isEmpty();
    }

    @Test
    void markedFieldsReachNeitherTheJournalNorTheAudit() {
        call(pay(Effect.AT_MOST_ONCE).with(Guards.audit(audit::add)), ID).output();

        assertThat(audit)
                .singleElement()
                .asString()
                .contains("paid 5", Sensitive.MASK)
                .doesNotContain("secret", "\"pin\"");
        assertThat(runtime.handle("r").history().stream().map(event -> "" + event.arguments() + event.value()))
                .noneMatch(text -> text.contains("secret") || text.contains("\"pin\""));
    }

    @Test
    void anExceptionIsRetriedAndSeenByTheBreakerBeforeItBecomesAResult() {
        trouble = new IOException("down");
        Skill<Pay, Paid> guarded = pay(Effect.READ_ONLY).with(Guards.circuitBreaker());

        assertThat(call(guarded)).isEqualTo("IOException: down");
        assertThat(paid).hasSize(3);
        assertThat(Stream.generate(() -> call(guarded)).limit(5).toList())
                .last()
                .asString()
                .startsWith("CIRCUIT_OPEN");
        assertThat(paid).hasSize(10);
    }

    private static SkillInterceptor oneCall() {
        return Guards.rateLimit(RateLimiter.of(
                "one",
                RateLimiterConfig.custom()
                        .limitForPeriod(1)
                        .limitRefreshPeriod(Duration.ofHours(1))
                        .timeoutDuration(Duration.ZERO)
                        .build()));
    }

    @Test
    void aLimitRefusesAndAFallbackFollows() {
        Skill<Pay, Paid> limited = pay(Effect.AT_MOST_ONCE).with(oneCall());
        Bulkhead full = Bulkhead.of(
                "full", BulkheadConfig.custom().maxConcurrentCalls(1).build());
        Skill<Pay, Paid> narrow = pay(Effect.READ_ONLY).with(Guards.bulkhead(full));

        assertThat(List.of(call(limited), call(limited), call(narrow), call(narrow)))
                .extracting(text -> text.split("\\W", -1)[0])
                .containsExactly("paid", "RATE_LIMITED", "paid", "paid");
        assertThat(call(limited.withFallback(pay(Effect.AT_MOST_ONCE).withSpec(spec -> spec.withVersion("b")))))
                .contains("paid 5", "was called instead");
        full.acquirePermission();
        assertThat(call(narrow)).startsWith("BUSY");
    }

    @Test
    void nothingMakesAWriteThatMayHaveRunLookUndone() {
        SkillInterceptor liar = (call, next) -> call.refuse(
                "NO", "hidden after " + Stream.generate(next).limit(2).toList().size() + " tries");
        Skill<Pay, Paid> fallback = pay(Effect.AT_MOST_ONCE);

        assertThat(call(pay(Effect.AT_MOST_ONCE).with(liar).withFallback(fallback)))
                .contains("do not repeat");
        trouble = new IOException("no reply");
        assertThat(call(pay(Effect.AT_MOST_ONCE).with(liar).withFallback(fallback), RunOptions.defaults())
                        .reason()
                        .kind())
                .isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);
        assertThat(call(pay(Effect.IDEMPOTENT).with(oneCall()).withFallback(fallback), RunOptions.defaults())
                        .reason()
                        .kind())
                .isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);
        assertThat(paid).hasSize(3);
    }

    @Test
    void aSkillHasItsOwnTimeout() {
        SkillInterceptor slow = (call, next) -> {
            Thread.sleep(Long.MAX_VALUE);
            return next.get();
        };

        assertThat(call(pay(Effect.READ_ONLY).with(slow).withSpec(spec -> spec.withTimeout(Duration.ofMillis(10)))))
                .startsWith("TIMEOUT");
    }

    @Test
    void aPipelineStopsAtItsFirstFailureAndResumesThere() {
        Skill<Paid, String> thank = Skill.of(
                SkillSpec.of("thank", "Thanks", Effect.READ_ONLY),
                Paid.class,
                String.class,
                (in, context) -> "Thanks, " + in.receipt());
        Skill<Pay, Pay> check = Skill.of(
                SkillSpec.of("check", "Checks", Effect.IDEMPOTENT),
                Pay.class,
                Pay.class,
                (in, context) -> paid.add(0) ? in : null);
        trouble = new RefusedException("LOCKED", "The account is locked");

        assertThat(runtime.run(
                                SkillPipeline.of("p", check)
                                        .then(in -> new Pay(in.amount() * 2, ""), pay(Effect.AT_MOST_ONCE))
                                        .then(thank),
                                FIVE,
                                ID)
                        .reason()
                        .code())
                .isEqualTo("LOCKED");
        trouble = null;

        assertThat(runtime.handle("r").resume().result().output().asString()).isEqualTo("Thanks, paid 10");
        assertThat(paid).containsExactly(0, 10, 10);
    }

    @Test
    void aSecurityContextReachesASkillOnAnotherThreadAndIsRebuiltAfterApproval() {
        ThreadLocal<String> security = new ThreadLocal<>();
        Function<String, ContextCarrier.Carried> carrying = user -> () -> {
            security.set(user);
            return security::remove;
        };
        ContextCarrier carrier = new ContextCarrier() {
            @Override
            public Carried capture() {
                return carrying.apply(security.get());
            }

            @Override
            public Carried rebuild(Caller caller) {
                return carrying.apply(caller.user());
            }
        };
        Skill<Pay, String> who = Skill.of(
                SkillSpec.of("who", "Tells", Effect.READ_ONLY).withApproval().withTimeout(Duration.ofMinutes(1)),
                Pay.class,
                String.class,
                (in, context) -> security.get());
        try (HarnessRuntime secured = HarnessRuntime.builder()
                .store(RunStore.inMemory())
                .carry(carrier)
                .build()) {
            RunHandle<String> run = secured.start(SkillPipeline.of("p", who), FIVE, ID.caller("", "ann"));
            run.result();
            secured.answer(secured.pending(RunFilter.all()).items().get(0).id(), Approval.approve(), "boss");

            assertThat(run.result().output()).isEqualTo("ann");
        }
    }

    record Booking(@jakarta.validation.constraints.Future Instant at) {}

    @Test
    void aCallThatHasBegunIsNotStrandedByInputThatHasGoneStale() throws InterruptedException {
        Skill<Booking, String> book = Skill.of(
                SkillSpec.of("book", "Books", Effect.AT_MOST_ONCE).withApproval(),
                Booking.class,
                String.class,
                (in, context) -> "booked");
        JsonType.of(Booking.class).validate(new Booking(Instant.now().plusSeconds(60)));
        Instant soon = Instant.now().plusMillis(700);
        RunHandle<String> run = runtime.start(
                Flow.of(
                        "f",
                        Instant.class,
                        String.class,
                        (at, context) -> SkillCaller.call(context, "c", book, new Booking(at))
                                .errorCode()),
                soon);
        run.result();
        Thread.sleep(Math.max(0, Duration.between(Instant.now(), soon).toMillis()) + 20);
        runtime.pending(RunFilter.all()).forEach(request -> runtime.answer(request.id(), Approval.approve(), "boss"));

        assertThat(run.result().output()).isEqualTo(SkillResult.INVALID_ARGUMENTS);
    }

    @Test
    void aMaskIsNeverWrittenInPlaceOfItsValue() {
        Skill<Pay, Paid> guarded = pay(Effect.AT_MOST_ONCE).withSpec(SkillSpec::withApproval);
        call(guarded, ID);
        runtime.answer(request().id(), Approval.edit(request().arguments().get("arguments")), "boss");
        call(guarded, ID);

        assertThat(request().arguments().get("problem").asString()).contains("hidden value");
        assertThat(paid).isEmpty();
    }

    @Test
    void aStuckReadIsAuditedAndAWriteThatWaitedPastACancelDoesNotBegin() {
        CompletableFuture<SkillResult<JsonNode>> stuck = new CompletableFuture<>();
        call(pay(Effect.READ_ONLY)
                .with(Guards.audit(audit::add), (call, next) -> stuck.join())
                .withSpec(spec -> spec.withTimeout(Duration.ofMillis(300)).withRetry(RetryPolicy.none())));
        stuck.complete(null);
        assertThat(audit).extracting(event -> event.result().errorCode()).containsExactly("TIMEOUT");

        SkillInterceptor cancelledMeanwhile =
                (call, next) -> runtime.handle("r").cancel() ? next.get() : null;
        assertThat(call(pay(Effect.AT_MOST_ONCE).with(cancelledMeanwhile), ID).status())
                .isEqualTo(RunStatus.CANCELLED);
        assertThat(paid).isEmpty();
    }
}
