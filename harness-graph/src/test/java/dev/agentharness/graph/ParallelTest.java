package dev.agentharness.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Reason;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ParallelTest extends GraphFixture {
    private static GraphBuilder<Job> twoBranches(Graph.Node<Job> left, Graph.Node<Job> right) {
        return graph().node("left", left)
                .node("right", right)
                .parallel(Graph.START, List.of("left", "right"), Graph.END)
                .edge("left", Graph.END)
                .edge("right", Graph.END);
    }

    @Test
    void aBranchMayHoldSeveralStepsAConditionACycleAndAWait() {
        AtomicInteger siblingRuns = new AtomicInteger();
        RunHandle<Job> run = start(graph("fork", "b2", "join")
                .node("a", (job, context) -> job.logged("a").withCount(job.count() + 1))
                .person("ask", Job::count, String.class, DAY, Job::withNote)
                .node("b1", (job, context) -> job.logged("b1-" + siblingRuns.incrementAndGet()))
                .edge(Graph.START, "fork")
                .parallel("fork", List.of("a", "b1"), "join")
                .branch("a", job -> job.count() < 2 ? "a" : "ask", "a", "ask")
                .edge("ask", "join")
                .edge("b1", "b2")
                .edge("b2", "join")
                .edge("join", Graph.END)
                .build());
        assertThat(run.status()).isEqualTo(RunStatus.WAITING);
        assertThat(siblingRuns).hasValue(1);
        answer("fine");
        Job expected = new Job(List.of("fork", "a", "a", "b1-1", "b2", "join"), 2, "", "fine");
        assertThat(run.result().output()).isEqualTo(expected);
        assertThat(runtime.handle(run.id()).as(Job.class).result().output()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"'c a', 'a c join'", "'', join", "b, b", "'a b', 'a b join'"})
    void aJoinFiresOnceAndDoesNotWaitForABranchThatWasNotTakenOrHasEnded(String chosen, String expected) {
        Graph<Job> graph = graph("a", "b", "c", "join")
                .parallel(
                        Graph.START,
                        job -> chosen.isEmpty() ? List.of() : List.of(chosen.split(" ")),
                        List.of("a", "b", "c"),
                        "join")
                .edge("join", Graph.END)
                .edge("c", "join")
                .edge("b", Graph.END)
                .edge("a", "join")
                .build();
        assertThat(String.join(" ", runtime.run(graph, NEW).output().log())).isEqualTo(expected);
    }

    @Test
    void twoIncrementsConflictUnlessAReducerIsDeclared() {
        Graph.Node<Job> increment = (job, run) -> job.withCount(job.count() + 1);
        assertThat(runtime.run(twoBranches(increment, increment).build(), NEW).reason())
                .satisfies(reason -> assertThat(reason.code()).isEqualTo("MERGE_CONFLICT"))
                .extracting(Reason::message)
                .asString()
                .contains("\"left\" and \"right\"", "\"count\"");
        Graph<Job> reduced = twoBranches(increment, increment)
                .reducer("count", Integer.class, (before, merged, branch) -> merged + branch - before)
                .build();
        assertThat(runtime.run(reduced, NEW.withCount(10)).output().count()).isEqualTo(12);
    }

    @Test
    void anAppendConflictsWithAReplacement() {
        Graph<Job> graph =
                twoBranches((job, run) -> job.logged("more"), (job, run) -> NEW).build();
        assertThat(runtime.run(graph, NEW.logged("old")).reason().code()).isEqualTo("MERGE_CONFLICT");
    }

    @Test
    void aChangeInPlaceIsKeptAndNotSeenByTheOtherBranch() {
        CountDownLatch changed = new CountDownLatch(1);
        Graph<Job> graph = twoBranches(
                        (job, run) -> {
                            job.log().add("in place");
                            changed.countDown();
                            return job;
                        },
                        (job, run) -> {
                            changed.await();
                            return job.withNote("saw " + job.log());
                        })
                .build();
        assertThat(runtime.run(graph, NEW).output())
                .isEqualTo(NEW.logged("in place").withNote("saw []"));
    }

    @Test
    void aFanOutKeepsItsCapAndItsOrder() {
        AtomicInteger working = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        CountDownLatch full = new CountDownLatch(3);
        List<String> items = IntStream.range(0, 40).mapToObj(i -> "item " + i).toList();
        Graph<Job> graph = graph().node("work", (job, run) -> {
                    most.accumulateAndGet(working.incrementAndGet(), Math::max);
                    full.countDown();
                    full.await();
                    working.decrementAndGet();
                    return job.logged(job.item()).withItem("used");
                })
                .fanOut(Graph.START, job -> items, Job::withItem, "work", Graph.END, 3)
                .edge("work", Graph.END)
                .build();
        assertThat(runtime.run(graph, NEW).output()).isEqualTo(new Job(items, 0, "", ""));
        assertThat(most).hasValue(3);
    }

    @Test
    void jsonStatesMergeAndAreCheckedAgainstTheirSchema() {
        JsonType<JsonNode> type = JsonType.of(JsonSchema.parse("{\"type\":\"object\",\"required\":[\"id\"]}"));
        Graph.Node<JsonNode> tag = (state, run) -> {
            state.withArrayProperty("tags").add("t");
            return state;
        };
        Graph<JsonNode> graph = Graph.builder("json", type)
                .node("a", tag)
                .node("b", (state, run) -> ((ObjectNode) tag.apply(state, run)).without("draft"))
                .parallel(Graph.START, List.of("a", "b"), Graph.END)
                .edge("a", Graph.END)
                .edge("b", Graph.END)
                .build();
        assertThat(runtime.run(graph, Json.parse("{\"id\":1,\"draft\":2}")).output())
                .hasToString("{\"id\":1,\"tags\":[\"t\",\"t\"]}");
        assertThatThrownBy(() -> runtime.run(graph, Json.object())).hasMessageContaining("id");
    }

    @Test
    void buildRefusesBranchesThatCannotMeet() {
        GraphBuilder<Job> builder = graph("fork", "a", "join")
                .edge(Graph.START, "fork")
                .parallel("fork", List.of("a", "a"), "join")
                .branch("a", job -> "fork", "fork", Graph.END)
                .edge("join", Graph.END)
                .onError("a", "nobody")
                .reducer("total", Integer.class, (before, merged, branch) -> merged);
        assertThatThrownBy(builder::build)
                .hasMessageContainingAll(
                        "name a node twice", "leads to its join", "leads back to it", "\"nobody\"", "\"total\"");
    }

    @Test
    void anOuterJoinRunsThoughAnInnerBranchWentToEnd() {
        Graph<Job> graph = graph("fork", "a", "b", "join")
                .parallel(Graph.START, List.of("fork"), "join")
                .parallel("fork", List.of("a", "b"), Graph.END)
                .edge("a", "join")
                .edge("b", Graph.END)
                .edge("join", Graph.END)
                .build();

        assertThat(runtime.run(graph, NEW).output().log()).containsExactly("fork", "a", "b", "join");
    }

    /** As the items of a Set.copyOf do after a restart. */
    @Test
    void aFanOutKeepsItsItemsIfTheyComeInAnotherOrderAfterARestart() {
        List<String> items = new CopyOnWriteArrayList<>(List.of("a", "b", "c"));
        Graph<Job> graph = graph().node("work", (job, run) -> {
                    if (items.get(0).equals("a")) {
                        Collections.reverse(items);
                        throw run.checkpoints().changedCode("stop here");
                    }
                    return job.logged(job.item());
                })
                .fanOut(Graph.START, job -> items, Job::withItem, "work", Graph.END, 1)
                .edge("work", Graph.END)
                .build();
        assertThat(runtime.run(graph, NEW, RunOptions.id("r")).status()).isEqualTo(RunStatus.PAUSED);

        RunHandle<Job> run = runtime.handle("r").as(Job.class).resume();
        assertThat(run.result().output().log()).containsExactly("a", "b", "c");
        assertThat(graph.history(run).visits())
                .extracting(visit -> visit.input().item())
                .containsExactly("a", "b", "c");
    }

    record Tagged(Set<String> tags) {}

    /** As a record that calls Set.copyOf does after a restart. */
    @Test
    void aSetThatOnlyComesBackInAnotherOrderIsNoConflict() {
        Graph.Node<Tagged> copy = (state, run) -> new Tagged(new HashSet<>(state.tags()));
        Graph<Tagged> graph = Graph.builder("tagged", Tagged.class)
                .node("a", copy)
                .node("b", copy)
                .parallel(Graph.START, List.of("a", "b"), Graph.END)
                .edge("a", Graph.END)
                .edge("b", Graph.END)
                .build();
        Tagged input = new Tagged(new LinkedHashSet<>(List.of("y", "x")));

        assertThat(runtime.run(graph, input).output()).isEqualTo(input);
    }
}
