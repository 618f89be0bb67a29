package dev.agentharness.llm.http;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Ends exchanges that pass a deadline. Its thread exists while calls are being made, and costs a call no wake-up. */
final class Watchdog {
    private static final long LOOK_NANOS = 20_000_000;
    private static final long NANOS_PER_EXCHANGE = 10_000;
    private static final int IDLE_LOOKS = 100;

    private final Set<Exchange> watched = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean running = new AtomicBoolean();

    void watch(Exchange exchange) {
        watched.add(exchange);
        if (!running.get() && running.compareAndSet(false, true)) {
            Thread thread = new Thread(null, this::run, "harness-timeouts", 0, false);
            thread.setDaemon(true);
            thread.start();
        }
    }

    void forget(Exchange exchange) {
        watched.remove(exchange);
    }

    private void run() {
        do {
            for (int idle = 0; idle < IDLE_LOOKS; idle = watched.isEmpty() ? idle + 1 : 0) {
                // Less often when there are thousands, so that looking stays a small share of a core.
                LockSupport.parkNanos(LOOK_NANOS + watched.size() * NANOS_PER_EXCHANGE);
                long now = System.nanoTime();
                watched.forEach(exchange -> exchange.check(now));
            }
            running.set(false);
        } while (!watched.isEmpty() && running.compareAndSet(false, true));
    }
}
