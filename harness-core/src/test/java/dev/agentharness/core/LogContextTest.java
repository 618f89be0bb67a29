package dev.agentharness.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.ForwardingStore;
import dev.agentharness.core.store.RunStore;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

/** The library's own warnings about a run come from threads that are not executing its flow. */
class LogContextTest {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";

    private final java.util.logging.Logger logger = java.util.logging.Logger.getLogger(Dispatcher.class.getName());
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    private final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord line) {
            lines.add(MDC.get("run_id") + " " + MDC.get("trace_id") + " " + line.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };
    private final CountDownLatch begun = new CountDownLatch(1);
    private final CountDownLatch mayEnd = new CountDownLatch(1);

    @BeforeEach
    void listen() {
        logger.addHandler(handler);
    }

    @AfterEach
    void stopListening() {
        mayEnd.countDown();
        logger.removeHandler(handler);
    }

    private void startWrite(HarnessRuntime runtime) throws InterruptedException {
        Flow<String, Boolean> flow = Flow.of(
                "f",
                String.class,
                Boolean.class,
                (in, run) -> run.step("write", Effect.AT_MOST_ONCE, Boolean.class, step -> {
                    begun.countDown();
                    return mayEnd.await(1, TimeUnit.MINUTES);
                }));
        SpanContext caller =
                SpanContext.create(TRACE, "b7ad6b7169203331", TraceFlags.getSampled(), TraceState.getDefault());
        try (var unused = Span.wrap(caller).makeCurrent()) {
            runtime.start(flow, "", RunOptions.id("r"));
        }
        begun.await();
    }

    @Test
    void aRunThatIsLeftBehindIsNamedWithItsTrace() throws Exception {
        MDC.put("run_id", "outer");
        try {
            try (HarnessRuntime runtime = HarnessRuntime.builder()
                    .store(RunStore.inMemory())
                    .drainTimeout(Duration.ofMillis(20))
                    .build()) {
                startWrite(runtime);
            }
            assertThat(lines.take()).startsWith("r " + TRACE).contains("did not stop in time");
            assertThat(MDC.get("run_id")).isEqualTo("outer");
        } finally {
            MDC.clear();
        }
    }

    @Test
    void aRunThatTheStoreInterruptsIsNamedWithItsTrace() throws Exception {
        RunStore failing = new ForwardingStore(RunStore.inMemory()) {
            @Override
            public boolean[] commit(List<Commit> group) {
                if (mayEnd.getCount() == 0) {
                    throw new StoreException("The disk is gone.");
                }
                return super.commit(group);
            }
        };
        try (HarnessRuntime runtime = HarnessRuntime.builder()
                .store(failing)
                .pollInterval(Duration.ofHours(1))
                .build()) {
            startWrite(runtime);
            mayEnd.countDown();
            assertThat(lines.take()).startsWith("r " + TRACE).contains("The disk is gone.");
        }
    }
}
