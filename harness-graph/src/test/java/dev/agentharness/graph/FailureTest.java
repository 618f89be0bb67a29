package dev.agentharness.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailureTest extends GraphFixture {
    record Booking(String what) {}

    private final List<String> world = new CopyOnWriteArrayList<>();
    private final AtomicBoolean undoWorks = new AtomicBoolean(true);
    private final AtomicBoolean broken = new AtomicBoolean(true);
    private final Skill<Booking, String> book =
            Skill.of(SkillSpec.of("book", "Books", Effect.AT_MOST_ONCE), Booking.class, String.class, (in, context) -> {
                world.add("book " + in.what());
                return in.what();
            });
    private final Skill<Booking, String> cancel = Skill.of(
            SkillSpec.of("cancel", "Cancels", Effect.AT_MOST_ONCE), Booking.class, String.class, (in, context) -> {
                if (in.what().equals("car") && !undoWorks.get()) {
                    throw new RefusedException("closed");
                }
                world.add("cancel " + in.what());
                return in.what();
            });

    private GraphBuilder<Job> booking(GraphBuilder<Job> builder, String... nodes) {
        for (String node : nodes) {
            builder.node(node, book, job -> new Booking(node), Job::logged)
                    .compensate(
                            node,
                            cancel,
                            job -> new Booking(job.log().get(job.log().size() - 1)));
        }
        return builder;
    }

    private Job pay(Job job, RunContext run) throws IOException {
        if (broken.get()) {
            throw new IOException("card declined");
        }
        return job.logged("paid");
    }

    @Test
    void spentRetriesTakeTheErrorEdgeToAPersonWhoCanSendItRoundAgain() {
        Set<String> ids = new LinkedHashSet<>();
        long began = clock.millis();
        RunHandle<Job> run = start(line(graph(), "pay")
                .node("pay", (job, context) -> {
                    ids.add(context.executionId());
                    return pay(job, context);
                })
                .person("help", Job::note, String.class, DAY, Job::logged)
                .onError("pay", "help", (job, failure) -> job.withNote(failure.node() + ": " + failure.message()))
                .edge("help", "pay")
                .build());
        assertThat(clock.millis() - began).isEqualTo(7_000);
        assertThat(run.history())
                .filteredOn(event -> event.type() == EventType.ASKED)
                .singleElement()
                .satisfies(asked -> assertThat(asked.arguments().asString()).isEqualTo("pay: card declined"));
        broken.set(false);
        answer("mended");
        assertThat(run.result().output().log()).containsExactly("mended", "paid");
        assertThat(ids).containsExactly(run.id() + "/pay#1", run.id() + "/pay#2");
    }

    @Test
    void anExpiredQuestionTakesTheErrorEdge() {
        RunHandle<Job> run = start(line(graph("late"), "ask")
                .person("ask", Job::note, String.class, DAY, Job::logged)
                .onError("ask", "late", (job, failure) -> job.logged(failure.code()))
                .edge("late", Graph.END)
                .build());
        clock.advance(DAY);
        assertThat(run.result().output().log()).containsExactly("EXPIRED", "late");
    }

    @Test
    void anUnknownOutcomeTakesNeitherTheErrorEdgeNorCompensation() {
        RunHandle<Job> run = start(line(booking(graph("other"), "car"), "car", "pay")
                .node(
                        "pay",
                        (job, context) ->
                                context.step("charge", Effect.AT_MOST_ONCE, Job.class, step -> pay(job, context)))
                .onError("pay", "other")
                .edge("other", Graph.END)
                .build());
        assertThat(run.result().reason().kind()).isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);
        assertThat(world).containsExactly("book car");
    }

    @Test
    void finishedWritesAreUndoneInReverseAlsoInSubgraphsAndBranchesAndTheRunCannotGoOn() {
        Graph<Job> stay = line(booking(graph(), "hotel"), "hotel").build();
        Graph<Job> graph = booking(graph("join"), "flight", "car")
                .subgraph("stay", stay)
                .node("pay", this::pay)
                .edge(Graph.START, "flight")
                .parallel("flight", List.of("stay", "car"), "join")
                .edge("stay", "join")
                .edge("car", "join")
                .edge("join", "pay")
                .edge("pay", Graph.END)
                .snapshotEvery(1)
                .build();
        RunHandle<Job> run = start(graph);
        assertThat(run.result().reason().code()).isEqualTo("COMPENSATED");
        assertThat(run.result().reason().message()).contains("card declined");
        assertThat(graph.history(run).failureSnapshot().orElseThrow().failure().node())
                .isEqualTo("pay");
        broken.set(false);
        assertThat(run.resume().result().reason().code()).isEqualTo("COMPENSATED");
        assertThat(world).hasSize(6).endsWith("cancel car", "cancel hotel", "cancel flight");
    }

    @Test
    void aFailedBranchUndoesItsSiblingsAndAFailedUndoIsResumed() {
        undoWorks.set(false);
        RunHandle<Job> run = start(booking(graph(), "flight", "car")
                .node("pay", this::pay)
                .edge(Graph.START, "flight")
                .parallel("flight", List.of("car", "pay"), Graph.END)
                .edge("car", Graph.END)
                .edge("pay", Graph.END)
                .build());
        assertThat(run.result().reason().code()).isEqualTo("COMPENSATION_FAILED");
        assertThat(world).containsExactly("book flight", "book car");
        undoWorks.set(true);
        broken.set(false);
        assertThat(run.resume().result().reason().code()).isEqualTo("COMPENSATED");
        assertThat(world).containsExactly("book flight", "book car", "cancel car", "cancel flight");
    }

    @Test
    void withoutCompensationAFailedBranchIsResumed() {
        RunHandle<Job> run = start(graph().node("car", book, job -> new Booking("car"), Job::logged)
                .node("pay", this::pay)
                .parallel(Graph.START, List.of("car", "pay"), Graph.END)
                .edge("car", Graph.END)
                .edge("pay", Graph.END)
                .build());
        assertThat(run.status()).isEqualTo(RunStatus.FAILED);
        broken.set(false);
        assertThat(run.resume().result().output().log()).containsExactly("car", "paid");
        assertThat(world).containsExactly("book car");
    }

    @Test
    void aWriteThatEndsAfterTheGraphsTimeIsUpIsUndone() {
        Skill<Booking, String> slow = Skill.of(
                SkillSpec.of("slow", "Books", Effect.AT_MOST_ONCE), Booking.class, String.class, (in, context) -> {
                    Thread.sleep(700);
                    world.add("book " + in.what());
                    return in.what();
                });
        Flow<Booking, String> late = Flow.of("late", Booking.class, String.class, (in, run) -> {
            Thread.sleep(500);
            return SkillCaller.call(run, "slow", slow, in).orThrow();
        });
        RunHandle<Job> run = start(line(graph("last"), "car", "last")
                .node("car", late, job -> new Booking("car"), Job::logged)
                .compensate("car", cancel, job -> new Booking("car"))
                .timeout(Duration.ofMillis(1_190))
                .build());

        assertThat(world).containsExactly("book car", "cancel car");
        assertThat(run.result().reason().message()).contains("ran out of time");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteIsUndoneIfTheEdgeAfterItFails(boolean inSubgraph) {
        GraphBuilder<Job> builder = inSubgraph
                ? graph().subgraph("car", line(booking(graph(), "car"), "car").build())
                : booking(graph(), "car");
        Graph<Job> graph = builder.edge(Graph.START, "car")
                .branch("car", job -> "nowhere", Graph.END)
                .build();
        RunHandle<Job> run = start(graph);

        assertThat(world).containsExactly("book car", "cancel car");
        assertThat(run.result().reason().code()).isEqualTo("COMPENSATED");
        assertThat(graph.history(run).failureSnapshot().orElseThrow().failure().node())
                .isEqualTo("car");
    }

    @Test
    void aFailingEdgeAfterACompensatedNodeIsRetriedAndThenTakesTheErrorEdge() {
        long began = clock.millis();
        RunHandle<Job> run = start(booking(graph(), "car")
                .edge(Graph.START, "car")
                .branch(
                        "car",
                        job -> {
                            throw new IOException("no map");
                        },
                        Graph.END)
                .onError("car", Graph.END, (job, failure) -> job.withNote(failure.message()))
                .build());

        assertThat(run.result().output().note()).isEqualTo("no map");
        assertThat(clock.millis() - began).isEqualTo(7_000);
        assertThat(world).containsExactly("book car");
    }

    @Test
    void anErrorEdgeDoesNotLeaveAFailedUndoBehind() {
        undoWorks.set(false);
        Graph<Job> trip = line(booking(graph(), "car"), "car", "pay")
                .node("pay", this::pay)
                .build();
        RunHandle<Job> run = start(line(graph(), "trip")
                .subgraph("trip", trip)
                .onError("trip", Graph.END, (job, failure) -> job.withNote(failure.code()))
                .build());
        assertThat(run.result().reason().code()).isEqualTo("COMPENSATION_FAILED");

        undoWorks.set(true);
        assertThat(run.resume().result().output().note()).isEqualTo("COMPENSATED");
        assertThat(world).containsExactly("book car", "cancel car");
    }

    @Test
    void anUndoneRunDoesNotGoOnOnceItsVisitLimitIsRaised() {
        IntFunction<Graph<Job>> limited = visits -> booking(graph("spin"), "car")
                .edge(Graph.START, "car")
                .edge("car", "spin")
                .branch("spin", job -> job.log().size() < 4 ? "spin" : Graph.END, "spin", Graph.END)
                .maxVisits(visits)
                .build();
        assertThat(runtime.run(limited.apply(2), NEW, RunOptions.id("r"))
                        .reason()
                        .code())
                .isEqualTo("COMPENSATED");

        assertThat(runtime.start(limited.apply(9), NEW, RunOptions.id("r"))
                        .resume()
                        .result()
                        .status())
                .isIn(RunStatus.FAILED, RunStatus.PAUSED);
        assertThat(world).containsExactly("book car", "cancel car");
    }

    private <T> T unlessBroken(T value) {
        if (broken.get()) {
            throw new IllegalStateException("bad mapper");
        }
        return value;
    }

    @ParameterizedTest
    @ValueSource(strings = {"output", "input", "error edge", "branch"})
    void aVisitThatFailsAfterItsWriteHoldsTheUndoingBackUntilItIsMended(String where) {
        boolean inInput = where.equals("input");
        GraphBuilder<Job> builder = booking(graph(), "flight")
                .node("car", book, job -> new Booking("car"), (job, id) -> job.logged(inInput ? id : unlessBroken(id)))
                .compensate(
                        "car", cancel, job -> new Booking(unlessBroken(job.log().get(1))))
                .node("pay", (job, context) -> {
                    throw new IOException("card declined");
                });
        if (where.equals("branch")) {
            builder.edge(Graph.START, "flight")
                    .parallel("flight", List.of("pay", "car"), Graph.END)
                    .edge("pay", Graph.END)
                    .edge("car", Graph.END);
        } else {
            line(builder, "flight", "car", "pay");
        }
        if (where.equals("error edge")) {
            builder.onError("car", "pay");
        }
        RunHandle<Job> run = start(builder.build());
        assertThat(world).containsExactly("book flight", "book car");
        assertThat(run.result().reason().code()).isEqualTo("COMPENSATION_FAILED");
        assertThat(run.result().reason().message()).contains("bad mapper");

        broken.set(false);
        assertThat(run.resume().result().reason().code()).isEqualTo("COMPENSATED");
        assertThat(world).containsExactly("book flight", "book car", "cancel car", "cancel flight");
    }
}
