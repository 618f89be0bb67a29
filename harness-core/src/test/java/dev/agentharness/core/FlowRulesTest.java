package dev.agentharness.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.RunStore;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.core.type.TypeReference;

class FlowRulesTest {
    private final HarnessRuntime runtime = HarnessRuntime.builder()
            .store(RunStore.inMemory())
            .limits(new Limits(1_000, 5))
            .build();
    private final AtomicInteger executions = new AtomicInteger();

    @AfterEach
    void close() {
        runtime.close();
    }

    private RunResult<Object> run(RunContext.Body<Object> body) {
        return runtime.run(
                Flow.of("f", String.class, Object.class, (in, run) -> body.run(run)), "", RunOptions.id("r"));
    }

    private int count(RunContext run, String name) {
        return run.step(name, Effect.READ_ONLY, Integer.class, step -> executions.incrementAndGet());
    }

    private void answer(Object value) {
        runtime.answer(runtime.pending(RunFilter.all()).items().get(0).id(), value, "test");
    }

    @Test
    void aNameUsedTwiceIsAnError() {
        assertThat(run(run -> count(run, "a") + count(run, "a")).reason().code())
                .isEqualTo("DUPLICATE_STEP");
    }

    @Test
    void namesThatLookLikePathsStayApart() {
        assertThat(run(run -> run.scope(
                                        "a",
                                        "scope",
                                        JsonType.of(Integer.class),
                                        RetryPolicy.none(),
                                        inner -> count(inner, "b"))
                                + count(run, "a/b")
                                + count(run, "a%2Fb")
                                + count(run, "\0"))
                        .output())
                .isEqualTo(10);
    }

    @Test
    void aContextRefusesOtherThreadsAndStepsInsideSteps() {
        RunResult<Object> result = run(run -> List.of(
                catchThrowable(() -> CompletableFuture.supplyAsync(() -> count(run, "a"))
                                .join())
                        .getMessage(),
                catchThrowable(() -> run.step("outer", Effect.READ_ONLY, Integer.class, step -> count(run, "inner")))
                        .getMessage()));

        assertThat(result.output().toString()).contains("belongs to the thread", "cannot contain steps");
        assertThat(executions).hasValue(0);
    }

    @Test
    void aSwallowedSuspensionSticks() {
        RunResult<Object> result = run(run -> {
            assertThatThrownBy(() -> run.ask("q", "?", String.class, Duration.ofDays(1)))
                    .isInstanceOf(Signal.class);
            assertThatThrownBy(() -> count(run, "after")).isInstanceOf(Signal.class);
            return "discarded";
        });

        assertThat(result.status()).isEqualTo(RunStatus.WAITING);
        assertThat(executions).hasValue(0);
    }

    @Test
    void aStepGivesTheSameValueAndFailureLiveAndOnReplay() {
        List<String> passes = new ArrayList<>();
        RunContext.Body<Object> body = run -> {
            Map<String, Object> value =
                    run.step("value", Effect.READ_ONLY, new TypeReference<>() {}, step -> Map.of("n", 1L));
            var failure = (StepFailedException) catchThrowable(() ->
                    run.step(Step.of("bad", Effect.READ_ONLY, String.class).retry(RetryPolicy.none()), step -> {
                        throw new IOException("boom");
                    }));
            passes.add(value.get("n").getClass() + " " + failure.code() + " " + failure.getMessage());
            return run.ask("q", "?", String.class, Duration.ofDays(1));
        };
        run(body);
        answer("x");
        run(body);

        assertThat(passes).hasSize(2).containsOnly("class java.lang.Integer IOException Step \"bad\" failed: boom");
    }

    @Test
    void aWriteWhoseResultCannotBeStoredIsDoneAndNeverRepeated() {
        RunResult<Object> result = run(run -> run.step(
                "w", Effect.AT_MOST_ONCE, String.class, step -> "x".repeat(1_000 + executions.incrementAndGet())));

        assertThat(result.reason().code()).isEqualTo(StepFailedException.RESULT_NOT_STORED);
        assertThat(runtime.handle("r").resume().result().reason().message()).contains("was done", "maxValueBytes");
        assertThat(executions).hasValue(1);
    }

    @Test
    void sizeAndDepthAreRefusedByName() {
        Flow<Object, Object> echo = Flow.of("echo", Object.class, Object.class, (in, run) -> in);

        assertThatThrownBy(() -> runtime.run(echo, "x".repeat(1_001))).hasMessageContaining("maxValueBytes");
        assertThatThrownBy(() -> runtime.run(echo, Json.parse("[[[[[[\"]\"]]]]]]")))
                .hasMessageContaining("maxDepth");
        assertThat(runtime.run(echo, List.of("[[[[[[[[\\\"[[[")).status()).isEqualTo(RunStatus.COMPLETED);
        assertThat(run(this::recurse).reason().message()).contains("maxDepth");
    }

    private Object recurse(RunContext run) {
        return run.scope("deeper", "scope", JsonType.of(Object.class), RetryPolicy.none(), this::recurse);
    }

    @Test
    void aNewStepBeforeRecordedOnesPausesUntilItIsAllowed() {
        run(run -> count(run, "a") + run.ask("q", "?", Integer.class, Duration.ofDays(1)));
        RunContext.Body<Object> changed =
                run -> count(run, "new") + count(run, "a") + run.ask("q", "?", Integer.class, Duration.ofDays(1));
        run(changed);
        answer(10);

        assertThat(run(changed).reason().message()).contains("recorded as \"a\" but is now \"new\"");
        assertThat(runtime.resume("r", RunOptions.defaults().allowChangedSteps())
                        .result()
                        .output()
                        .asInt())
                .isEqualTo(13);
    }

    @Test
    void noRunCompletesPastAnOpenWrite() {
        run(run -> run.step("w", Effect.AT_MOST_ONCE, String.class, step -> {
            throw new IOException("no reply");
        }));
        run(run -> "skipped");
        runtime.handle("r").pause();

        assertThat(runtime.resume("r", RunOptions.defaults().allowChangedSteps())
                        .result()
                        .reason()
                        .message())
                .contains("the write \"w\" has started");
    }

    @Test
    void resumeReopensEveryFailedBranchAndSkipsTheCatchBlock() {
        AtomicBoolean broken = new AtomicBoolean(true);
        RunContext.Body<Integer> branch = inside -> inside.step("w", Effect.AT_MOST_ONCE, Integer.class, step -> {
            if (broken.get()) {
                throw new RefusedException("closed");
            }
            return 1;
        });
        RunResult<Object> failed = run(run -> {
            try {
                return run.parallel("p", List.of(branch, branch, inside -> count(inside, "fine")));
            } catch (StepFailedException e) {
                count(run, "alert");
                throw e;
            }
        });
        assertThat(failed.reason().path()).isEqualTo("p/[0]/w");
        broken.set(false);

        assertThat(runtime.handle("r").resume().result().output()).hasToString("[1,1,1]");
        assertThat(executions).hasValue(2);
    }

    @Test
    void interruptingTheCallerHandsTheRunOverInsteadOfFailingIt() {
        Thread caller = Thread.currentThread();
        RunResult<Object> result = run(run -> run.step("slow", Effect.READ_ONLY, String.class, step -> {
            if (Thread.currentThread() == caller) {
                throw new InterruptedException();
            }
            return "done";
        }));

        assertThat(Thread.interrupted()).isTrue();
        assertThat(result.status()).isEqualTo(RunStatus.RUNNING);
        assertThat(runtime.handle("r").result().output().asString()).isEqualTo("done");
    }
}
