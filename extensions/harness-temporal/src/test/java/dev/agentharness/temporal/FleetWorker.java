package dev.agentharness.temporal;

import com.google.common.util.concurrent.Uninterruptibles;
import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.store.RunStore;
import io.temporal.client.WorkflowClient;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** A worker JVM, which works until its input is closed. */
final class FleetWorker {
    static final Duration FAILOVER = Duration.ofSeconds(5);

    /** The worker of this name hangs after its third write, before that is recorded. */
    static final String VICTIM = "victim";

    private FleetWorker() {}

    public static void main(String[] args) throws Exception {
        WorkflowClient client = Servers.connect(args[0]);
        String queue = args[2];
        String name = args[3];
        AtomicInteger writes = new AtomicInteger();
        try (HikariDataSource pool = Servers.pool(args[1])) {
            Shop shop = new Shop(pool, name, () -> {
                if (name.equals(VICTIM) && writes.incrementAndGet() == 3) {
                    System.out.println("HANGING");
                    Uninterruptibles.sleepUninterruptibly(Duration.ofHours(1));
                }
            });
            TemporalHarness harness = TemporalHarness.builder(client, queue)
                    .heartbeatTimeout(FAILOVER)
                    .worker(HarnessRuntime.builder()
                            .store(RunStore.postgres(pool, FAILOVER))
                            .flows(shop.orders()));
            System.out.println("READY");
            System.in.readAllBytes();
            harness.close();
        }
        System.exit(0);
    }
}
