package dev.agentharness.llm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.agentharness.core.Bounds;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.Spend;
import dev.agentharness.llm.ModelException.Kind;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModelRouterTest {
    private static final ChatRequest HI = ChatRequest.of(Message.user("Hi"));
    private static final RetryPolicy QUICK = RetryPolicy.of(3, Duration.ofMillis(1));

    private final FakeServer first = FakeServer.answering(Wire.says("first"));
    private final FakeServer second = FakeServer.answering(Wire.says("second"));
    private final ChatModel primary =
            Wire.CHAT.model(first, builder -> builder.name("primary").idleTimeout(Duration.ofMillis(300)));
    private final ChatModel standby = Wire.CHAT.model(second, builder -> builder.name("standby"));

    @AfterEach
    void close() throws IOException {
        first.close();
        second.close();
    }

    private ModelRouter.Builder both() {
        return ModelRouter.builder(Route.of(primary, standby)).retry(QUICK);
    }

    private static ChatModel named(String name, Abilities abilities) {
        return new ChatModel() {
            @Override
            public ChatReply chat(ChatRequest request, CallContext context) {
                return ChatReply.of(Message.assistant(name), StopReason.COMPLETE, Usage.of(1, 1), name);
            }

            @Override
            public String name() {
                return name;
            }

            @Override
            public Abilities abilities() {
                return abilities;
            }
        };
    }

    private static ChatModel named(String name) {
        return named(name, Abilities.ALL);
    }

    @Test
    void theCallsChoiceBeatsTheAgentsRouteWhichBeatsThePurposeAndTheDefault() {
        ModelRouter router = ModelRouter.builder(Route.of(named("usual"), named("chosen")))
                .route("cheap", Route.of(named("small")))
                .route(Routing.Purpose.PLAN, Route.of(named("planner")))
                .build();
        Routing plan = Routing.DEFAULT.withPurpose(Routing.Purpose.PLAN);

        assertThat(Stream.of(
                                plan.withRoute("cheap").withModel("chosen"),
                                plan.withRoute("cheap"),
                                plan,
                                Routing.DEFAULT)
                        .map(routing -> router.chat(HI.withRouting(routing)).model()))
                .containsExactly("chosen", "small", "planner", "usual");
        assertThatThrownBy(() -> router.chat(HI.withRouting(plan.withRoute("chep"))))
                .hasMessageContainingAll("\"chep\"", "cheap");
    }

    @Test
    void equalsShareTrafficByWeight() {
        ModelRouter router = ModelRouter.builder(
                        Route.weighted(Map.of(named("a"), 3, named("b"), 1)).then(named("c")))
                .build();

        // Eight standard deviations wide.
        assertThat(Stream.generate(() -> router.chat(HI).model())
                        .limit(20_000)
                        .collect(Collectors.groupingBy(name -> name, Collectors.counting())))
                .containsOnlyKeys("a", "b")
                .hasEntrySatisfying("a", count -> assertThat(count).isBetween(14_500L, 15_500L));
    }

    @Test
    void aModelThatLacksAnAbilityOrTheWindowIsPassedBy() {
        ModelRouter router = ModelRouter.of(
                named("blind", Abilities.ALL.withImages(false).withContextWindow(100)),
                named("able", Abilities.ALL.withContextWindow(2_000)));

        assertThat(router.chat(ChatRequest.of(Message.user("Look", Part.image(new byte[1], "image/png"))))
                        .attempts())
                .singleElement()
                .asString()
                .contains("blind", "images");
        assertThat(router.chat("x".repeat(1_000)).model()).isEqualTo("able");
        assertThatThrownBy(() -> router.chat("x".repeat(10_000)))
                .isInstanceOfSatisfying(
                        ModelException.class, e -> assertThat(e.kind()).isEqualTo(Kind.CONTEXT));
    }

    @ParameterizedTest
    @CsvSource({"503,down,3", "401,bad key,1", "400,prompt is too long,1", "429,Please try again in 30s,1"})
    void theErrorsClassDecidesAboutRetriesAndTheReplySaysWhatWasTried(int status, String message, int tries) {
        first.handler = (request, reply) -> reply.send(status, message);

        ChatReply reply = both().build().chat(HI);

        assertThat(reply.model()).isEqualTo("standby");
        assertThat(first.requests).hasSize(tries);
        assertThat(reply.attempts())
                .hasSize(tries)
                .allMatch(attempt ->
                        attempt.model().equals("primary") && attempt.message().contains(message));
    }

    @Test
    void aBadRequestGoesNoFurtherAndNeverMarksAnEndpointUnhealthy() {
        first.handler = (request, reply) -> reply.send(400, "temperature is out of range");
        ModelRouter router = both().build();
        for (int i = 0; i < 30; i++) {
            assertThatThrownBy(() -> router.chat(HI))
                    .isInstanceOfSatisfying(
                            ModelException.class, e -> assertThat(e.kind()).isEqualTo(Kind.FATAL));
        }

        assertThat(router.health())
                .extracting(EndpointHealth::state, EndpointHealth::calls, EndpointHealth::failures)
                .containsExactly(
                        tuple(EndpointHealth.State.HEALTHY, 30L, 0L), tuple(EndpointHealth.State.HEALTHY, 0L, 0L));
    }

    @Test
    void whenAllFailTheErrorListsEveryAttemptAndNoLayerAboveRetries() {
        first.handler = (request, reply) -> reply.send(402, "no credit");
        second.handler = (request, reply) -> reply.send(529, "overloaded");
        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            assertThat(runtime.run(TransportTest.asking(ModelRouter.of(both().build())), "Hi")
                            .reason()
                            .message()
                            .lines()
                            .skip(1))
                    .hasSize(4)
                    .first()
                    .asString()
                    .contains("primary", "no credit");
        }
        assertThat(second.requests).hasSize(3);
    }

    @Test
    void theLastModelIsGivenItsRetryAfter() {
        List<Long> times = new CopyOnWriteArrayList<>();
        first.handler = (request, reply) -> reply.send(
                times.add(System.nanoTime()) && times.size() == 1 ? 429 : 200,
                Wire.says("late"),
                "retry-after-ms: 200");

        assertThat(ModelRouter.builder(Route.of(primary))
                        .retry(QUICK)
                        .build()
                        .chat(HI)
                        .text())
                .isEqualTo("late");
        assertThat(times.get(1) - times.get(0)).isGreaterThanOrEqualTo(200_000_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cut", "stalled", "malformed", "error"})
    void aBrokenStreamFallsBackWithAReset(String how) {
        first.handler = (request, reply) -> {
            reply.head(200).piece(Wire.sse("{\"choices\":[{\"delta\":{\"content\":\"half\"}}]}"));
            switch (how) {
                case "cut" -> reply.end();
                case "stalled" -> reply.hang();
                default ->
                    reply.piece(Wire.sse(how.equals("error") ? "{\"error\":{\"code\":502}}" : "{oops", "[DONE]"))
                            .end();
            }
        };
        List<String> heard = new ArrayList<>();

        both().retry(RetryPolicy.none()).build().chat(HI, CallContext.onText(heard::add, () -> heard.add("reset")));

        assertThat(heard).containsExactly("half", "reset", "second");
    }

    @Test
    void aDeadPrimaryCostsNoCallOnceItsBreakerIsOpenAndALoneOneIsStillTried() {
        first.handler = (request, reply) -> reply.send(503, "down");
        ModelRouter router = both().cooldown(Duration.ofHours(1))
                .route("alone", Route.of(primary))
                .build();
        IntStream.range(0, 100).forEach(i -> router.chat(HI));

        assertThat(first.requests).hasSize(10);
        assertThat(router.health().get(0)).extracting(EndpointHealth::state).isEqualTo(EndpointHealth.State.DOWN);

        first.handler = (request, reply) -> reply.send(200, Wire.says("back"));
        assertThat(router.chat(HI.withRouting(Routing.DEFAULT.withRoute("alone")))
                        .text())
                .isEqualTo("back");
        assertThat(router.chat(HI).model()).isEqualTo("primary");
    }

    @Test
    void tenThousandCallsSurviveAFlakyThenDeadThenRecoveredPrimary() throws Exception {
        Random random = new Random(11);
        first.handler = (request, reply) -> {
            switch (random.nextInt(20)) {
                case 0 -> reply.send(500, "boom");
                case 1 -> reply.send(429, "slow down", "retry-after-ms: 1");
                case 2 -> reply.send(200, "");
                case 3 -> reply.head(200).piece("data: {\"choi");
                case 4 -> reply.send(200, "{\"error\":{\"type\":\"overloaded_error\"}}");
                case 5 -> reply.send(402, "no credit");
                default -> reply.send(200, Wire.says("first"));
            }
        };
        ModelRouter router = both().cooldown(Duration.ofMillis(100)).build();

        assertThat(served(router, 6_000)).containsKeys("primary", "standby");

        first.handler = (request, reply) -> {};
        assertThat(served(router, 2_000)).containsOnlyKeys("standby");
        assertThat(router.health().get(0).state()).isNotEqualTo(EndpointHealth.State.HEALTHY);

        first.handler = (request, reply) -> reply.send(200, Wire.says("first"));
        Thread.sleep(150);
        assertThat(router.chat(HI).model()).isEqualTo("primary");
        assertThat(served(router, 2_000)).containsOnlyKeys("primary");
    }

    private static Map<String, Integer> served(ModelRouter router, int calls) throws Exception {
        ExecutorService callers = Executors.newFixedThreadPool(8);
        Map<String, Integer> served = new HashMap<>();
        for (Future<ChatReply> reply :
                callers.invokeAll(Collections.<Callable<ChatReply>>nCopies(calls, () -> router.chat(HI)))) {
            served.merge(reply.get().model(), 1, Integer::sum);
        }
        callers.shutdown();
        return served;
    }

    @Test
    void requestAndTokenLimitsSendTheRestOnwards() {
        Duration hour = Duration.ofHours(1);
        ModelRouter byRequests =
                both().limits("primary", new EndpointLimits(2, 0, hour, 0)).build();
        ModelRouter byTokens =
                both().limits("primary", new EndpointLimits(0, 2_000, hour, 0)).build();

        for (ModelRouter router : List.of(byRequests, byTokens)) {
            assertThat(Stream.generate(() -> router.chat(HI).model()).limit(3))
                    .containsExactly("primary", "primary", "standby");
        }
        assertThatThrownBy(() -> both().limits("primry", EndpointLimits.NONE).build())
                .hasMessageContaining("primry");
    }

    @Test
    void withNowhereElseToGoCallsWaitUnderTheConcurrencyCap() throws Exception {
        AtomicInteger active = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        first.handler = (request, reply) -> {
            most.accumulateAndGet(active.incrementAndGet(), Math::max);
            Thread.sleep(5);
            active.decrementAndGet();
            reply.send(200, Wire.says("ok"));
        };

        assertThat(served(
                        ModelRouter.builder(Route.of(primary))
                                .limits("primary", EndpointLimits.NONE.withConcurrentCalls(2))
                                .build(),
                        40))
                .containsEntry("primary", 40);
        assertThat(most.get()).isBetween(1, 2);
    }

    @Test
    void aLateFirstTokenIsRacedTheLoserIsCancelledAndBothAreCounted() throws InterruptedException {
        CountDownLatch closed = new CountDownLatch(1);
        first.handler = (request, reply) -> {
            reply.hang();
            closed.countDown();
        };
        ModelRouter router = both().hedgeAfter(Duration.ofMillis(300))
                .prices(Map.of("primary", Price.perMillion(1e6, 0), "standby", Price.perMillion(1e3, 0)))
                .build();

        ChatReply reply = router.chat(HI);

        assertThat(reply.text()).isEqualTo("second");
        assertThat(reply.spend().cost().orElseThrow())
                .isEqualByComparingTo(BigDecimal.valueOf(HI.estimatedTokens() + 1));
        assertThat(closed.await(1, TimeUnit.MINUTES)).isTrue();
        assertThat(router.health().get(0).failures()).isZero();
    }

    @Test
    void aModelThatAnswersOrFailsInTimeIsNotRaced() {
        ModelRouter router = both().hedgeAfter(Duration.ofMinutes(1)).build();
        assertThat(router.chat(HI).text()).isEqualTo("first");
        assertThat(second.requests).isEmpty();

        first.handler = (request, reply) -> reply.send(401, "bad key");
        assertThat(router.chat(HI).attempts()).hasSize(1);
    }

    @Test
    void costIsSummedByRunModelAndTenantAndAnUnknownPriceIsNotZero() {
        first.handler = (request, reply) -> reply.send(200, Wire.CHAT.stream());
        Map<String, Price> prices = Map.of("primary", Price.perMillion(10, 50).withCache(1, 20));
        ModelRouter priced =
                ModelRouter.builder(Route.of(primary)).prices(prices).build();
        RunOptions bounded = RunOptions.defaults()
                .caller("acme", "ann")
                .bounds(Bounds.defaults().withCost(BigDecimal.ONE));
        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            Spend run = runtime.run(TransportTest.asking(priced), "Hi", bounded).spend();
            priced.chat(HI);

            assertThat(run.cost().orElseThrow()).isEqualByComparingTo("0.00156");
            assertThat(priced.spendByTenant()).containsEntry("acme", run).containsEntry("", run);
            assertThat(priced.spendByModel()).containsEntry("primary", run.plus(run));
            assertThat(ModelRouter.of(standby).chat(HI).spend().cost()).isEmpty();
            assertThat(runtime.run(TransportTest.asking(both().prices(prices).build()), "Hi", bounded)
                            .reason()
                            .message())
                    .contains("\"standby\" has no price");
        }
    }

    @Test
    void theCacheIsOffByDefaultAndKeepsTenantsApart() {
        ModelRouter plain = both().build();
        plain.chat(HI);
        plain.chat(HI);
        assertThat(first.requests).hasSize(2);
        Flow<String, String> flow =
                TransportTest.asking(both().cache(Duration.ofHours(1), 10_000).build());

        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            assertThat(Stream.of("acme", "acme", "other")
                            .map(tenant -> runtime.run(
                                            flow, "Hi", RunOptions.defaults().caller(tenant, "u"))
                                    .spend()
                                    .tokens()))
                    .containsExactly(1_100L, 0L, 1_100L);
        }
        assertThat(first.requests).hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 503})
    void aBurstOfFailuresOnALoneModelIsStillRetried(int status) throws Exception {
        CountDownLatch burst = new CountDownLatch(8);
        AtomicInteger calls = new AtomicInteger();
        first.handler = (request, reply) -> {
            boolean fails = calls.incrementAndGet() <= 12;
            burst.countDown();
            burst.await();
            reply.send(fails ? status : 200, Wire.says("ok"), "retry-after-ms: 20");
        };

        assertThat(served(
                        ModelRouter.builder(Route.of(primary))
                                .retry(RetryPolicy.of(6, Duration.ofMillis(1)))
                                .build(),
                        8))
                .containsEntry("primary", 8);
    }

    @Test
    void aHedgedModelThatHangsIsMarkedDown() {
        first.handler = (request, reply) -> reply.hang();
        ModelRouter router = both().hedgeAfter(Duration.ofMillis(10)).build();
        IntStream.range(0, 12).forEach(i -> router.chat(HI));

        assertThat(router.health().get(0).state()).isEqualTo(EndpointHealth.State.DOWN);
    }
}
