package dev.agentharness.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.testkit.TestClock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GraphTest {
    record Count(int n, List<String> log) {
        Count next(String entry) {
            return new Count(
                    n + 1, Stream.concat(log.stream(), Stream.of(entry)).toList());
        }
    }

    record Tally(int n) {}

    record TallyWithNotes(int n, List<String> notes) {
        TallyWithNotes {
            notes = List.copyOf(notes);
        }
    }

    private static final Count ZERO = new Count(0, List.of());

    private final RunStore store = RunStore.inMemory();
    private final TestClock clock = TestClock.skipping();
    private final HarnessRuntime runtime =
            HarnessRuntime.builder().store(store).clock(clock).build();

    @AfterEach
    void close() {
        runtime.close();
    }

    private static <S> GraphBuilder<S> single(Class<S> type, Graph.Node<S> node) {
        return Graph.builder("g", type).node("a", node).edge(Graph.START, "a").edge("a", Graph.END);
    }

    private static GraphBuilder<Count> loop(int times, Graph.Node<Count> node) {
        return Graph.builder("g", Count.class)
                .node("a", node)
                .edge(Graph.START, "a")
                .branch("a", state -> state.n() < times ? "a" : Graph.END, "a", Graph.END);
    }

    private void answer(Object value) {
        runtime.answer(runtime.pending(RunFilter.all()).items().get(0).id(), value, "test");
    }

    @Test
    void followsConditionalEdgesAndTheStoredResultIsTheSame() {
        Graph<Count> graph =
                loop(3, (state, run) -> state.next("visit " + state.n())).build();
        Count expected = new Count(3, List.of("visit 0", "visit 1", "visit 2"));

        assertThat(runtime.run(graph, ZERO, RunOptions.id("r")).output()).isEqualTo(expected);
        assertThat(runtime.run(graph, ZERO, RunOptions.id("r")).output()).isEqualTo(expected);
        assertThat(runtime.handle("r").history())
                .last()
                .satisfies(event -> assertThat(event.value(Count.class)).isEqualTo(expected));
    }

    @Test
    void aFailingNodeIsRetriedAfterOneTwoAndFourSecondsAndKeepsItsSteps() {
        AtomicInteger writes = new AtomicInteger();
        List<Long> times = new ArrayList<>();
        long start = clock.millis();
        Graph<Count> graph = single(Count.class, (state, run) -> {
                    run.step("write", Effect.AT_MOST_ONCE, Integer.class, step -> writes.incrementAndGet());
                    times.add(clock.millis() - start);
                    if (times.size() < 6) {
                        throw new IOException("flaky");
                    }
                    return state.next("done");
                })
                .build();

        assertThat(runtime.run(graph, ZERO, RunOptions.id("r")).reason().message())
                .contains("a#1", "flaky");
        assertThat(times).containsExactly(0L, 1000L, 3000L, 7000L);
        assertThat(runtime.handle("r")
                        .as(Count.class)
                        .resume()
                        .result()
                        .output()
                        .log())
                .containsExactly("done");
        assertThat(writes).hasValue(1);
    }

    @Test
    void aNodeIsNotRetriedWhenItsStepHasSpentRetries() {
        AtomicInteger attempts = new AtomicInteger();
        Graph<Count> graph = single(
                        Count.class,
                        (state, run) -> run.step("read", Effect.READ_ONLY, Count.class, step -> {
                            attempts.incrementAndGet();
                            throw new IOException("down");
                        }))
                .build();

        assertThat(runtime.run(graph, ZERO).status()).isEqualTo(RunStatus.FAILED);
        assertThat(attempts).hasValue(3);
    }

    @Test
    void aCycleHasAVisitLimit() {
        assertThat(runtime.run(loop(1000, (state, run) -> state.next("x")).build(), ZERO)
                        .reason()
                        .code())
                .isEqualTo("VISIT_LIMIT");
    }

    @Test
    void anUndeclaredChoiceAndANullStateFailByName() {
        Graph<Count> astray = Graph.builder("astray", Count.class)
                .branch(Graph.START, state -> "b", Graph.END)
                .build();

        assertThat(runtime.run(astray, ZERO).reason().message()).contains("chose \"b\"");
        assertThat(runtime.run(single(Count.class, (state, run) -> null).build(), ZERO)
                        .reason()
                        .message())
                .contains("returned null");
    }

    @Test
    void buildReportsEveryFaultTogether() {
        GraphBuilder<Count> builder = single(Count.class, (state, run) -> state)
                .node("island", (state, run) -> state)
                .edge("island", "nowhere");

        assertThatThrownBy(builder::build)
                .hasMessageContainingAll(
                        "\"nowhere\", which is not a node", "\"island\" cannot be reached", "\"island\" is a dead end");
    }

    @Test
    void appendsAreStoredOnce() {
        String kilobyte = "x".repeat(1024);
        runtime.run(
                        loop(200, (state, run) -> state.next(kilobyte))
                                .maxVisits(200)
                                .build(),
                        ZERO,
                        RunOptions.id("r"))
                .output();

        assertThat(store.entries(store.find("", "r").orElseThrow().uid(), 0, 1000).stream()
                        .mapToInt(Entry::payloadBytes)
                        .sum())
                .isBetween(200 * 1024, 220 * 1024);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void snapshotsAreTakenByDefaultAndAreDisposable(boolean deleted) {
        Graph<Tally> graph = Graph.builder("g", Tally.class)
                .node("a", (state, run) -> {
                    run.step("read", Effect.READ_ONLY, String.class, step -> "x".repeat(2000));
                    return new Tally(state.n()
                            + (state.n() == 30 ? run.ask("more", "How many?", Integer.class, Duration.ofDays(1)) : 1));
                })
                .edge(Graph.START, "a")
                .branch("a", state -> state.n() < 40 ? "a" : Graph.END, "a", Graph.END)
                .build();
        RunHandle<Tally> run = runtime.start(graph, new Tally(0), RunOptions.id("r"));
        run.result();
        String uid = store.find("", "r").orElseThrow().uid();
        assertThat(store.snapshots(uid)).hasSize(1);
        if (deleted) {
            store.deleteSnapshots(uid);
        }

        answer(5);

        assertThat(run.result().output()).isEqualTo(new Tally(40));
        assertThat(run.history())
                .filteredOn(event -> event.type() == EventType.SCOPE_DONE)
                .hasSize(36);
    }

    @Test
    void aWaitingRunSurvivesAnAddedField() {
        runtime.run(
                single(Tally.class, (state, run) -> new Tally(run.ask("n", state, Integer.class, Duration.ofDays(1))))
                        .build(),
                new Tally(1),
                RunOptions.id("r"));
        Graph<TallyWithNotes> released = single(
                        TallyWithNotes.class,
                        (state, run) -> new TallyWithNotes(
                                run.ask("n", state, Integer.class, Duration.ofDays(1)), state.notes()))
                .build();
        RunHandle<TallyWithNotes> run = runtime.start(released, new TallyWithNotes(1, List.of()), RunOptions.id("r"));

        answer(7);

        assertThat(run.result().output()).isEqualTo(new TallyWithNotes(7, List.of()));
    }

    @Test
    void aWaitingRunSurvivesARemovedFieldAndIsNotAskedAgain() {
        runtime.run(
                single(
                                TallyWithNotes.class,
                                (state, run) -> new TallyWithNotes(
                                        run.ask("n", state, Integer.class, Duration.ofDays(1)), state.notes()))
                        .build(),
                new TallyWithNotes(1, List.of("old")),
                RunOptions.id("r"));
        RunHandle<Tally> run = runtime.start(
                single(
                                Tally.class,
                                (state, context) ->
                                        new Tally(context.ask("n", state, Integer.class, Duration.ofDays(1))))
                        .build(),
                new Tally(1),
                RunOptions.id("r"));
        answer(7);
        assertThat(run.result().output()).isEqualTo(new Tally(7));
        assertThat(run.history())
                .filteredOn(event -> event.type() == EventType.ASKED)
                .hasSize(1);
    }

    /** A bean that can point at itself. */
    public static class Employee {
        public String name = "ann";
        public List<Employee> reports = new ArrayList<>();
        public Employee boss;
    }

    record Company(Employee head, Map<String, Object> extra) {}

    @Test
    void aCircularReferenceFailsWithItsPath() {
        Company start = new Company(new Employee(), Map.of());
        assertThat(runtime.run(
                                single(Company.class, (state, run) -> {
                                            state.head().reports.add(new Employee());
                                            state.head().reports.get(0).boss = state.head();
                                            return state;
                                        })
                                        .build(),
                                start)
                        .reason()
                        .message())
                .contains("field \"head\"", "reports[0].boss leads back to the value itself");
        assertThat(runtime.run(
                                single(Company.class, (state, run) -> {
                                            List<Object> ring = new ArrayList<>();
                                            ring.add(ring);
                                            state.extra().put("ring", ring);
                                            return state;
                                        })
                                        .build(),
                                start)
                        .reason()
                        .message())
                .contains("field \"extra\"", "ring[0] leads back to ring");
        start.head().boss = start.head();
        assertThatThrownBy(() ->
                        runtime.run(single(Company.class, (state, run) -> state).build(), start))
                .hasMessageContaining("head.boss: Direct self-reference");
    }

    @Test
    void aRemovedNodePausesTheRunThatNeedsIt() {
        Graph.Node<Count> ask = (state, run) -> state.next(run.ask("q", "?", String.class, Duration.ofDays(1)));
        runtime.run(
                Graph.builder("g", Count.class)
                        .node("a", (state, run) -> state)
                        .node("b", ask)
                        .edge(Graph.START, "a")
                        .edge("a", "b")
                        .edge("b", Graph.END)
                        .build(),
                ZERO,
                RunOptions.id("r"));
        RunHandle<Count> run =
                runtime.start(single(Count.class, (state, context) -> state).build(), ZERO, RunOptions.id("r"));

        answer("yes");

        assertThat(run.result().reason())
                .satisfies(reason -> assertThat(reason.kind()).isEqualTo(Reason.Kind.CHANGED_CODE))
                .extracting(Reason::message)
                .asString()
                .contains("\"b\"");
    }

    @Test
    void aForkTakesAnEditedState() {
        RunHandle<Count> run = runtime.start(
                loop(3, (state, context) -> state.next("visit " + state.n())).build(), ZERO);
        run.result();

        assertThat(run.fork(2, "edited", new Count(2, List.of("edited")))
                        .result()
                        .output())
                .isEqualTo(new Count(3, List.of("edited", "visit 2")));
        assertThat(run.fork(2, "partly", Map.of("n", 2)).result().output())
                .isEqualTo(new Count(3, List.of("visit 0", "visit 2")));
    }
}
