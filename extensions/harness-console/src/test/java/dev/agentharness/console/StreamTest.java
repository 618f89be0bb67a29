package dev.agentharness.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.ForwardingStore;
import dev.agentharness.core.store.RunStore;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamTest {
    private static Flow<Integer, Integer> counter(CountDownLatch go, int pieces) {
        return Flow.of("count", Integer.class, Integer.class, (steps, run) -> {
            go.await();
            for (int i = 0; i < steps; i++) {
                run.step("step-" + i, Effect.READ_ONLY, String.class, step -> {
                    IntStream.range(0, pieces).forEach(piece -> step.emit("y".repeat(1_000)));
                    return "line\n\ndata: " + "x".repeat(1_500);
                });
            }
            return steps;
        });
    }

    private static List<Long> stored(Stream<String> lines) {
        return lines.filter(line -> line.startsWith("id: "))
                .map(line -> Long.valueOf(line.substring(4)))
                .toList();
    }

    private static List<Long> range(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }

    @Test
    void aStreamResumesFromAnyLastEventId() {
        try (HarnessRuntime runtime = HarnessRuntime.inMemory();
                Console console = Console.start(runtime)) {
            runtime.run(counter(new CountDownLatch(0), 0), 5, RunOptions.id("a"));
            int length = runtime.handle("a").history().size();
            for (int seen = 0; seen <= length; seen++) {
                Client.Reply reply =
                        Client.of(console).with("Last-Event-ID", "" + seen).get("/api/runs/a/stream");
                assertThat(stored(reply.text().lines())).isEqualTo(range(seen + 1, length));
                assertThat(reply.events()).hasSize(length - seen);
            }
        }
    }

    @Test
    void listenersShareOneReaderAndEachGetsEveryEventOnce(@TempDir Path folder) {
        Set<Long> read = ConcurrentHashMap.newKeySet();
        AtomicInteger entriesRead = new AtomicInteger();
        RunStore counting = new ForwardingStore(RunStore.sqlite(folder.resolve("runs.db"))) {
            @Override
            public List<Entry> entries(String uid, long after, int limit) {
                List<Entry> page = super.entries(uid, after, limit);
                page.forEach(entry -> read.add(entry.sequence()));
                entriesRead.addAndGet(page.size());
                return page;
            }
        };
        CountDownLatch go = new CountDownLatch(1);
        try (HarnessRuntime runtime = HarnessRuntime.builder().store(counting).build();
                Console console = Console.start(runtime)) {
            runtime.start(counter(go, 1), 100, RunOptions.id("a"));
            List<Iterator<String>> listeners = Stream.generate(() ->
                            Client.of(console).listen("/api/runs/a/stream").iterator())
                    .limit(20)
                    .toList();
            for (Iterator<String> lines : listeners) {
                while (!lines.next().equals("id: 1")) {}
            }
            go.countDown();
            for (Iterator<String> lines : listeners) {
                List<String> rest = new ArrayList<>();
                lines.forEachRemaining(rest::add);
                assertThat(stored(rest.stream())).isEqualTo(range(2, 102));
                assertThat(rest).anyMatch(line -> line.contains("TEXT_DELTA"));
            }
            assertThat(entriesRead.get()).isLessThan(3 * read.size());
        }
    }

    @Test
    void listenersWhoCatchUpReadTheirPagesInTurn() {
        AtomicInteger reading = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        RunStore slow = new ForwardingStore(RunStore.inMemory()) {
            @Override
            public List<Entry> entries(String uid, long after, int limit) {
                // The channel's own reader has one of the runtime's threads.
                if (limit > 1 && !Thread.currentThread().getName().equals("harness-run")) {
                    most.accumulateAndGet(reading.incrementAndGet(), Math::max);
                    LockSupport.parkNanos(20_000_000);
                    reading.decrementAndGet();
                }
                return super.entries(uid, after, limit);
            }
        };
        try (HarnessRuntime runtime = HarnessRuntime.builder().store(slow).build();
                Console console = Console.start(runtime)) {
            runtime.run(counter(new CountDownLatch(0), 0), 300, RunOptions.id("a"));
            List<Stream<String>> listeners = Stream.generate(
                            () -> Client.of(console).listen("/api/runs/a/stream"))
                    .limit(8)
                    .toList();
            assertThat(listeners).allSatisfy(lines -> assertThat(stored(lines)).isEqualTo(range(1, 302)));
            assertThat(most).hasValue(1);
        }
    }

    @Test
    void aStalledListenerHoldsNothingUpAndLosesNoStoredEvent() throws IOException {
        CountDownLatch go = new CountDownLatch(1);
        try (HarnessRuntime runtime = HarnessRuntime.inMemory();
                Console console = Console.start(runtime);
                Socket stalled = new Socket()) {
            // Far more than the sockets' buffers and the channel's ring hold.
            RunHandle<Integer> run = runtime.start(counter(go, 3), 5_000, RunOptions.id("a"));
            stalled.setReceiveBufferSize(65_536);
            stalled.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), console.port()));
            stalled.getOutputStream()
                    .write(("GET /api/runs/a/stream HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer "
                                    + console.token() + "\r\n\r\n")
                            .getBytes(UTF_8));
            BufferedReader late = new BufferedReader(new InputStreamReader(stalled.getInputStream(), UTF_8));
            while (!late.readLine().equals("id: 1")) {}
            Stream<String> prompt = Client.of(console).listen("/api/runs/a/stream");
            go.countDown();

            assertThat(run.result().output()).isEqualTo(5_000);
            assertThat(stored(prompt)).isEqualTo(range(1, 5_002));
            assertThat(stored(late.lines())).isEqualTo(range(2, 5_002));
        }
    }
}
