package dev.agentharness.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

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
}
