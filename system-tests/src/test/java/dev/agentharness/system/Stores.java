package dev.agentharness.system;

import com.zaxxer.hikari.HikariDataSource;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.store.ForwardingStore;
import dev.agentharness.core.store.RunStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;

/** One empty database of some kind, which any number of stores may open. */
record Stores(String address, RunStore memory) {
    static final Duration LEASE = Duration.ofSeconds(2);

    enum Kind {
        MEMORY,
        SQLITE,
        POSTGRES
    }

    static Stores create(Kind kind, Path folder) {
        return at(
                switch (kind) {
                    case MEMORY -> "";
                    case SQLITE -> folder.resolve(UUID.randomUUID() + ".db").toString();
                    case POSTGRES -> Postgres.shared().newSchema();
                });
    }

    static Stores at(String address) {
        return new Stores(address, RunStore.inMemory());
    }

    RunStore open() {
        if (!address.startsWith("jdbc:")) {
            return address.isEmpty() ? memory : RunStore.sqlite(Path.of(address));
        }
        HikariDataSource pool = Postgres.pool(address);
        return new ForwardingStore(RunStore.postgres(pool, LEASE)) {
            @Override
            public void close() {
                super.close();
                pool.close();
            }
        };
    }

    HarnessRuntime.Builder runtime() {
        return runtime(open());
    }

    HarnessRuntime.Builder runtime(RunStore store) {
        return HarnessRuntime.builder().store(store).pollInterval(Duration.ofMillis(20));
    }
}
