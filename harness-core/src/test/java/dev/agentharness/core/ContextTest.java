package dev.agentharness.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.store.RunStore;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

class ContextTest {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
    private static final ThreadLocal<String> USER = new InheritableThreadLocal<>();

    private static final class UserCarrier implements ContextCarrier {
        @Override
        public Carried capture() {
            return carrying(USER.get());
        }

        @Override
        public Carried rebuild(Caller caller) {
            return carrying("rebuilt " + caller.user());
        }

        private static Carried carrying(String user) {
            return () -> {
                String before = USER.get();
                USER.set(user);
                return () -> USER.set(before);
            };
        }
    }

    private static String seen(RunContext run, String name) {
        return run.step(
                Step.of(name, Effect.READ_ONLY, String.class).timeout(Duration.ofMinutes(1)),
                step -> MDC.get("request") + " "
                        + Span.current().getSpanContext().getTraceId() + " " + USER.get());
    }

    @Test
    void theCallersContextReachesEveryStepIsRebuiltAfterAWaitAndStaysOnNoThread() {
        List<String> intercepted = new CopyOnWriteArrayList<>();
        Flow<Boolean, String> flow = Flow.of("f", Boolean.class, String.class, (wait, run) -> {
            String first = run.parallel("p", List.<RunContext.Body<String>>of(branch -> seen(branch, "in-branch")))
                    .get(0);
            return wait && run.ask("q", "?", Boolean.class, Duration.ofDays(1))
                    ? first + ", " + seen(run, "later")
                    : first;
        });
        try (HarnessRuntime runtime = HarnessRuntime.builder()
                .store(RunStore.inMemory())
                .carry(new UserCarrier())
                .intercept((step, next) -> intercepted.add(String.valueOf(USER.get())) ? next.call() : null)
                .build()) {
            RunHandle<String> run;
            USER.set("ann");
            try (var unusedMdc = MDC.putCloseable("request", "r-1");
                    var unusedSpan = Span.wrap(SpanContext.create(
                                    TRACE, "b7ad6b7169203331", TraceFlags.getSampled(), TraceState.getDefault()))
                            .makeCurrent()) {
                run = runtime.start(flow, true, RunOptions.id("r").caller("acme", "ann"));
            } finally {
                USER.remove();
            }
            run.result();
            runtime.answer(runtime.pending(RunFilter.all()).items().get(0).id(), true, "test");

            assertThat(run.result().output()).isEqualTo("r-1 " + TRACE + " ann, r-1 " + TRACE + " rebuilt ann");
            assertThat(runtime.start(flow, false).result().output()).isEqualTo("null " + "0".repeat(32) + " null");
            assertThat(intercepted).containsExactly("ann", "rebuilt ann", "null");
        }
    }
}
