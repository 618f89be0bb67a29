package dev.agentharness.temporal;

import static dev.agentharness.temporal.Servers.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.store.RunStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Worker JVMs on a schema and a queue of their own, and a front end that executes nothing. */
final class Fleet implements AutoCloseable {
    final Shop shop;
    final HarnessRuntime runtime;
    private final String name;
    private final String url;
    private final HikariDataSource pool;
    private final TemporalHarness front;
    private final Map<String, Process> workers = new HashMap<>();

    Fleet(String name) throws SQLException {
        this.name = name;
        url = Servers.shared().schema(name);
        pool = Servers.pool(url);
        shop = new Shop(pool, "front", () -> {});
        shop.create();
        front = TemporalHarness.builder(Servers.shared().client, name)
                .heartbeatTimeout(FleetWorker.FAILOVER)
                .client(HarnessRuntime.builder().store(RunStore.postgres(pool)));
        runtime = front.runtime();
    }

    /** Returns when they are all at work. */
    void add(String... names) throws Exception {
        for (String worker : names) {
            var command = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-Xmx512m",
                    "-XX:+UseSerialGC",
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    System.getProperty("java.class.path"),
                    FleetWorker.class.getName(),
                    Servers.shared().temporal,
                    url,
                    name,
                    worker);
            workers.put(
                    worker,
                    command.redirectErrorStream(true)
                            .redirectOutput(log(worker).toFile())
                            .start());
        }
        for (String worker : names) {
            awaitLine(worker, "READY");
        }
    }

    void awaitLine(String worker, String line) throws Exception {
        until(worker + " to say " + line, () -> {
            assertThat(workers.get(worker).isAlive()).as("See " + log(worker)).isTrue();
            return Files.readAllLines(log(worker)).contains(line);
        });
    }

    void kill(String worker) throws InterruptedException {
        workers.get(worker).destroyForcibly().waitFor();
    }

    List<RunHandle<Integer>> start(int from, int count) {
        return IntStream.range(from, from + count)
                .mapToObj(number -> runtime.start(shop.orders(), number, RunOptions.id("order-" + number)))
                .toList();
    }

    /** Plays the people whom runs wait for, until this many have completed in all. */
    void finish(int total) throws Exception {
        until(total + " runs to complete", () -> {
            for (PendingRequest request :
                    runtime.pending(RunFilter.all().limit(1_000)).items()) {
                if (request.kind() == PendingRequest.Kind.QUESTION) {
                    runtime.answer(request.id(), 1, "ann");
                } else if (request.openedAt().isBefore(Instant.now().minusSeconds(2))) {
                    // The kill fell between an intent and its write. An operator looks downstream and decides.
                    boolean done = shop.has(request.idempotencyKey());
                    runtime.resolve(request.id(), done ? Resolution.done(true) : Resolution.retry(), "operator");
                }
            }
            return shop.count("SELECT count(*) FROM harness_runs WHERE status = 'COMPLETED'") == total;
        });
    }

    private Path log(String worker) {
        return Path.of("target", name + "-" + worker + ".log");
    }

    @Override
    public void close() {
        workers.values().forEach(Process::destroyForcibly);
        front.close();
        pool.close();
    }
}
