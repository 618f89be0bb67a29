package dev.agentharness.temporal;

import static dev.agentharness.temporal.Servers.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.config.Definitions;
import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Step;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.loop.Topic;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.ApplicationFailure;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

@Timeout(120)
class TemporalIT {
    private static final String QUEUE = "agents";
    private static final Duration DAY = Duration.ofDays(1);

    private static final CountDownLatch lateWrite = new CountDownLatch(1);
    private static final Flow<String, String> refund = Flow.of(
            "refund",
            String.class,
            String.class,
            (order, run) -> order + ", " + run.ask("approve", order, String.class, DAY));
    private static final Flow<String, String> nap = Flow.of("nap", String.class, String.class, (text, run) -> {
        run.sleep("nap", Duration.ofMillis(300));
        return text;
    });
    private static final Flow<String, String> slow = Flow.of(
            "slow",
            String.class,
            String.class,
            (text, run) -> run.step(
                    Step.of("write", Effect.AT_MOST_ONCE, String.class).timeout(Duration.ofMillis(50)), step -> {
                        Uninterruptibles.awaitUninterruptibly(lateWrite);
                        return text;
                    }));
    private static final Flow<String, String> reader = Flow.of(
            "reader",
            String.class,
            String.class,
            (unused, run) -> notes().receive(run, "note", DAY).orElseThrow().message());
    private static final Flow<String, String> writer = Flow.of("writer", String.class, String.class, (text, run) -> {
        notes().send(run, "note", text);
        return "sent";
    });

    private static WorkflowClient client;
    private static HikariDataSource pool;
    private static TemporalHarness worker;
    private static WorkerFactory usersWorkers;
    private static HarnessRuntime runtime;

    private static Topic<String> notes() {
        return Topic.of("reader", "note", String.class);
    }

    @BeforeAll
    static void start() throws Exception {
        client = Servers.shared().client;
        pool = Servers.pool(Servers.shared().schema("agents"));

        Map<String, String> decisions = Map.of("decision-1", "secret approval");
        worker = TemporalHarness.builder(client, QUEUE)
                .inputs(refund, run -> order(run.id()), run -> customerOf(run.id()))
                .answers((question, decisionId) -> decisions.get(decisionId))
                .sweepInterval(Duration.ofSeconds(1))
                .worker(HarnessRuntime.builder().store(RunStore.postgres(pool)).flows(refund, nap, slow, reader));
        runtime = worker.runtime();
        usersWorkers = WorkerFactory.newInstance(client);
        usersWorkers
                .newWorker(
                        "shop",
                        WorkerOptions.newBuilder()
                                .setDefaultDeadlockDetectionTimeout(10_000)
                                .build())
                .registerWorkflowImplementationTypes(RefundWorkflow.Impl.class);
        usersWorkers.start();
    }

    @AfterAll
    static void stop() {
        usersWorkers.shutdownNow();
        worker.close();
        pool.close();
    }

    @Test
    void startsTimersAnswersAndMessagesNeedNoSweep() throws Exception {
        try (HikariDataSource own = Servers.pool(Servers.shared().schema("unswept"));
                TemporalHarness harness = TemporalHarness.builder(client, "unswept")
                        .sweepInterval(DAY)
                        .worker(HarnessRuntime.builder().store(RunStore.postgres(own)))) {
            RunHandle<String> asked = harness.runtime().start(refund, "order");
            RunHandle<String> reading = harness.runtime().start(reader, "");
            assertThat(harness.runtime().run(nap, "awake").output()).isEqualTo("awake");
            assertThat(asked.result().status()).isEqualTo(RunStatus.WAITING);
            assertThat(reading.result().status()).isEqualTo(RunStatus.WAITING);

            harness.runtime().answer(asked.pending().get(0).id(), "yes", "ann");
            harness.runtime().run(writer, "hello");

            assertThat(asked.result().output()).isEqualTo("order, yes");
            assertThat(reading.result().output()).isEqualTo("hello");
        }
    }

    @Test
    void whatAPlainRuntimeDoesStrandsNoRun() throws Exception {
        RunHandle<String> asked = runtime.start(refund, "order");
        RunHandle<String> reading = runtime.start(reader, "");
        assertThat(asked.result().status()).isEqualTo(RunStatus.WAITING);
        assertThat(reading.result().status()).isEqualTo(RunStatus.WAITING);

        try (HarnessRuntime plain =
                HarnessRuntime.builder().store(RunStore.postgres(pool)).build()) {
            plain.answer(asked.pending().get(0).id(), "yes", "ann");
            plain.run(writer, "hello");
            plain.start(nap, "awake", RunOptions.id("left"));
        }

        assertThat(asked.result().output()).isEqualTo("order, yes");
        assertThat(reading.result().output()).isEqualTo("hello");
        assertThat(runtime.handle("left").as(String.class).result().output()).isEqualTo("awake");
    }

    @Test
    void aRunStartedWhereTemporalCannotBeReachedIsSweptUp() throws Exception {
        WorkflowClient cutOff = Servers.connect(Servers.shared().temporal);
        cutOff.getWorkflowServiceStubs().shutdownNow();
        try (TemporalHarness front = TemporalHarness.builder(cutOff, QUEUE)
                .client(HarnessRuntime.builder().store(RunStore.postgres(pool)))) {
            assertThat(front.runtime().run(nap, "awake").output()).isEqualTo("awake");
        }
    }

    @Test
    void aWorkerThatClosesLeavesItsRunsToTheNext() throws Exception {
        CountDownLatch reading = new CountDownLatch(1);
        Flow<String, String> flow = Flow.of(
                "read",
                String.class,
                String.class,
                (text, run) -> run.step("read", Effect.READ_ONLY, String.class, step -> {
                    if (reading.getCount() == 1) {
                        reading.countDown();
                        Thread.sleep(DAY.toMillis());
                    }
                    return text;
                }));
        TemporalHarness.Builder fleet =
                TemporalHarness.builder(client, "deploy").sweepInterval(DAY).heartbeatTimeout(DAY);
        try (TemporalHarness old = fleet.worker(HarnessRuntime.builder().store(RunStore.postgres(pool)))) {
            old.runtime().start(flow, "read", RunOptions.id("handed-over"));
            reading.await();
        }
        try (TemporalHarness next = fleet.worker(
                HarnessRuntime.builder().store(RunStore.postgres(pool)).flows(flow))) {
            assertThat(next.runtime()
                            .handle("handed-over")
                            .as(String.class)
                            .result()
                            .output())
                    .isEqualTo("read");
        }
    }

    @Test
    void aLateResultWakesItsRun() throws Exception {
        RunHandle<String> run = runtime.start(slow, "done");
        assertThat(run.result().reason().kind()).isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);

        lateWrite.countDown();

        until("the run to end", () -> run.status() == RunStatus.COMPLETED);
        assertThat(run.result().output()).isEqualTo("done");
    }

    @Test
    void aWorkflowStartsAwaitsAnswersAndCancelsRunsAndNoPayloadEntersAHistory() {
        WorkflowStub approved = startRefund("order-1", "decision-1");
        WorkflowStub withdrawn = startRefund("order-2", "withdrawn");
        WorkflowStub unknown = startRefund("order-3", "decision-1");

        assertThat(approved.getResult(RunStatus.class)).isEqualTo(RunStatus.COMPLETED);
        assertThat(runtime.handle("order-1").as(String.class).result().output())
                .isEqualTo("secret order, secret approval");
        assertThat(runtime.handle("order-1")
                        .history()
                        .get(0)
                        .detail()
                        .at("/caller/user")
                        .asString())
                .isEqualTo("secret customer");
        assertThatThrownBy(() -> startRefund("foreign", "decision-1").getResult(RunStatus.class))
                .rootCause()
                .isInstanceOfSatisfying(
                        ApplicationFailure.class, e -> assertThat(e.getType()).isEqualTo("WRONG_TENANT"));
        assertThat(withdrawn.getResult(RunStatus.class)).isEqualTo(RunStatus.CANCELLED);
        assertThatThrownBy(() -> unknown.getResult(RunStatus.class))
                .isInstanceOf(WorkflowFailedException.class)
                .rootCause()
                .isInstanceOfSatisfying(
                        ApplicationFailure.class, e -> assertThat(e.getType()).isEqualTo("NO_ORDER"));

        Stream<String> ids = Stream.concat(
                Stream.of("order-1", "order-2", "order-3"),
                Stream.of("order-1", "order-2").map(TemporalIT::workflowOf));
        String histories = ids.flatMap(id -> client.fetchHistory(id).getEvents().stream())
                .map(HistoryEvent::toString)
                .collect(Collectors.joining());
        assertThat(histories)
                .contains("HarnessAdvance", "decision-1", "NO_ORDER")
                .doesNotContain("secret");
    }

    private static Caller customerOf(String order) {
        return Caller.of(order.equals("foreign") ? "other" : "", "secret customer");
    }

    /** CEL and Temporal each bring a protobuf, and each needs the one that wins. */
    @Test
    void aGraphWithCelConditionsRunsOnAWorker() {
        try (Definitions definitions = Definitions.loader().load(Path.of("src/test/resources/grade.yaml"))) {
            JsonNode state = JsonNodeFactory.instance.objectNode().put("score", 0.9);
            assertThat(runtime.run(definitions.flow("grade"), state)
                            .output()
                            .path("grade")
                            .asString())
                    .isEqualTo("passed");
        }
    }

    private static WorkflowStub startRefund(String orderId, String decisionId) {
        WorkflowStub workflow = client.newUntypedWorkflowStub(
                "RefundWorkflow",
                WorkflowOptions.newBuilder()
                        .setTaskQueue("shop")
                        .setWorkflowId(orderId)
                        .build());
        workflow.signalWithStart("decided", new Object[] {decisionId}, new Object[] {QUEUE, orderId});
        return workflow;
    }

    private static String workflowOf(String runId) {
        try (RunStore store = RunStore.postgres(pool)) {
            return QUEUE + "/" + store.find("", runId).orElseThrow().uid();
        }
    }

    private static String order(String id) {
        if (id.equals("order-3")) {
            throw new HarnessException("NO_ORDER", "A secret reason");
        }
        return "secret order";
    }
}
