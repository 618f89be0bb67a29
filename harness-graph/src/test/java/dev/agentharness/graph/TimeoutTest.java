package dev.agentharness.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.llm.Message;
import dev.agentharness.loop.Agent;
import dev.agentharness.testkit.ScriptedModel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TimeoutTest extends GraphFixture {
    private static final Duration SHORT = Duration.ofMillis(300);

    private final Semaphore release = new Semaphore(0);

    @AfterEach
    void releaseStuckCode() {
        release.release(100);
    }

    private static GraphBuilder<Job> single(Graph.Node<Job> node) {
        return line(graph("first"), "first", "slow")
                .node("slow", node)
                .nodeTimeout("slow", SHORT)
                .retry(RetryPolicy.none());
    }

    private static Job nap(Job job, long millis) throws InterruptedException {
        Thread.sleep(millis);
        return job.withCount(job.count() + 1);
    }

    @Test
    void aSlowNodeIsInterruptedAndLeavesAFailureSnapshot() {
        Graph<Job> graph = single((job, run) -> nap(job, Long.MAX_VALUE)).build();
        RunResult<Job> result = runtime.run(graph, NEW, RunOptions.id("r"));
        assertThat(Thread.interrupted()).isFalse();
        assertThat(result.status()).isEqualTo(RunStatus.FAILED);
        assertThat(graph.history(runtime.handle("r")).failureSnapshot())
                .contains(new GraphHistory.FailureSnapshot<>(
                        new NodeFailure("slow", "TIMEOUT", "It did not finish within PT0.3S."), NEW.logged("first")));
    }

    @Test
    void aTimeoutIsRetried() {
        AtomicInteger attempts = new AtomicInteger();
        Flow<Job, Job> inner = Flow.of(
                "inner",
                Job.class,
                Job.class,
                (job, run) -> nap(job, attempts.incrementAndGet() == 1 ? Long.MAX_VALUE : 0));
        Graph<Job> graph = single((job, run) -> run.parallel(
                                "both", List.<RunContext.Body<Job>>of(branch -> branch.call("inner", inner, job)))
                        .get(0))
                .retry(RetryPolicy.of(4, Duration.ofSeconds(1)))
                .build();
        assertThat(runtime.run(graph, NEW).output().count()).isEqualTo(1);
    }

    @Test
    void aReadThatCannotBeInterruptedIsLeftBehind() {
        Graph<Job> graph = single((job, run) -> run.step("read", Effect.READ_ONLY, Job.class, step -> {
                    release.acquireUninterruptibly();
                    return job;
                }))
                .onError("slow", Graph.END, (job, failure) -> job.withNote(failure.code()))
                .build();
        assertThat(runtime.run(graph, NEW).output().note()).isEqualTo("TIMEOUT");
    }

    @Test
    void aLateWriteIsNotInterruptedAndItsResultCarriesTheRunOn() {
        AtomicInteger writes = new AtomicInteger();
        RunHandle<Job> run =
                start(single((job, context) -> context.step("write", Effect.AT_MOST_ONCE, Job.class, step -> {
                            release.acquire();
                            return job.withCount(writes.incrementAndGet());
                        }))
                        .build());
        assertThat(run.result().reason().kind()).isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);
        release.release();
        while (run.result().status() == RunStatus.WAITING) {
            Thread.onSpinWait();
        }
        assertThat(run.result().output().count()).isEqualTo(1);
    }

    @Test
    void codeThatIgnoresItsInterruptStillGivesADefiniteStatusAndCanRecordNothing() throws Exception {
        AtomicInteger writes = new AtomicInteger();
        CountDownLatch returned = new CountDownLatch(1);
        RunHandle<Job> run = start(single((job, context) -> {
                    release.acquireUninterruptibly();
                    try {
                        return job.withCount(context.step(
                                "write", Effect.AT_MOST_ONCE, Integer.class, step -> writes.incrementAndGet()));
                    } finally {
                        returned.countDown();
                    }
                })
                .build());
        assertThat(run.result().reason().code()).isEqualTo("TIMEOUT");
        release.release(2);
        returned.await();
        assertThat(writes).hasValue(0);
        assertThat(run.resume().result().output().count()).isEqualTo(1);
    }

    @Test
    void aSlowModelAndALongReviewTripNothing() {
        Agent<String> agent = Agent.builder("slow")
                .model(ScriptedModel.of(request -> {
                    LockSupport.parkNanos(SHORT.multipliedBy(4).toNanos());
                    return Message.assistant("at last");
                }))
                .build();
        RunHandle<Job> run = start(line(graph(), "think", "review")
                .node("think", agent, job -> "go", Job::logged)
                .person("review", Job::note, String.class, Duration.ofDays(3), Job::logged)
                .nodeTimeout(SHORT.multipliedBy(3))
                .timeout(SHORT.multipliedBy(3))
                .retry(RetryPolicy.none())
                .build());
        clock.advance(Duration.ofDays(2));
        answer("fine");
        assertThat(run.result().output().log()).containsExactly("at last", "fine");
    }

    @Test
    void theGraphsTimeAddsUpAcrossWaitsAndBranchesAndTakesNoErrorEdge() {
        Function<Duration, Graph<Job>> limited = limit -> graph().node("nap", (job, run) -> {
                    run.sleep("rest", Duration.ofSeconds(1));
                    return nap(job, 40);
                })
                .parallel(Graph.START, List.of("nap"), Graph.END)
                .branch("nap", job -> job.count() < 10 ? "nap" : Graph.END, "nap", Graph.END)
                .onError("nap", Graph.END)
                .timeout(limit)
                .build();
        assertThat(runtime.run(limited.apply(SHORT), NEW, RunOptions.id("r"))
                        .reason()
                        .code())
                .isEqualTo("GRAPH_TIMEOUT");
        assertThat(runtime.start(limited.apply(DAY), NEW, RunOptions.id("r"))
                        .resume()
                        .result()
                        .output()
                        .count())
                .isEqualTo(10);
    }

    @Test
    void aSubgraphHasNoNodeTimeoutButCountsTowardTheGraphs() {
        Graph<Job> inner =
                line(graph(), "nap").node("nap", (job, run) -> nap(job, 200)).build();
        Supplier<GraphBuilder<Job>> outer =
                () -> line(graph(), "one", "two").subgraph("one", inner).subgraph("two", inner);
        assertThat(runtime.run(outer.get().nodeTimeout(Duration.ofMillis(1)).build(), NEW)
                        .output()
                        .count())
                .isEqualTo(2);
        assertThat(runtime.run(outer.get().timeout(SHORT).build(), NEW).reason().code())
                .isEqualTo("GRAPH_TIMEOUT");
    }
}
