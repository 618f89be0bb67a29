package dev.agentharness.core;

import dev.agentharness.core.error.StoreException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Closes a runtime, once. */
final class Shutdown {
    private static final Logger log = LoggerFactory.getLogger(Shutdown.class);

    private final Engine engine;
    private final Dispatcher dispatcher;
    private final Duration drainTimeout;
    private final @Nullable Thread hook;
    private final ReentrantLock once = new ReentrantLock();

    Shutdown(Engine engine, Dispatcher dispatcher, Duration drainTimeout, boolean withJvm) {
        this.engine = engine;
        this.dispatcher = dispatcher;
        this.drainTimeout = drainTimeout;
        this.hook = withJvm ? new Thread(this::run, "harness-shutdown") : null;
        if (hook != null) {
            Runtime.getRuntime().addShutdownHook(hook);
        }
    }

    /** A second caller waits for the first, so that the JVM does not exit in the middle of a drain. */
    void run() {
        once.lock();
        try {
            if (!engine.closing) {
                engine.closing = true;
                drain();
                removeHook();
            }
        } finally {
            once.unlock();
        }
    }

    private void drain() {
        dispatcher.releaseAll();
        engine.watchers.allChanged();
        if (awaitIdle(TimeUnit.NANOSECONDS.convert(drainTimeout), 1)) {
            closeStore();
            return;
        }
        quietly(dispatcher::fenceAll);
        // The owner stays registered while its writes may still be running, and their results can still be posted.
        Threads.platform("harness-close")
                .newThread(() -> {
                    awaitIdle(Long.MAX_VALUE, 100);
                    closeStore();
                })
                .start();
    }

    private boolean awaitIdle(long nanos, long lookMillis) {
        long start = System.nanoTime();
        boolean interrupted = false;
        while (engine.users.contains(engine) && System.nanoTime() - start < nanos) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(lookMillis));
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return !engine.users.contains(engine);
    }

    private void closeStore() {
        engine.telemetry.close();
        engine.committer.close();
        quietly(() -> engine.store.retire(engine.owner));
        quietly(engine.store::close);
    }

    /** Other runtimes recover whatever this one could not hand over, so a failure here loses nothing. */
    private static void quietly(Runnable step) {
        try {
            step.run();
        } catch (StoreException e) {
            log.warn("The store failed while closing: {}", e.getMessage());
        }
    }

    private void removeHook() {
        try {
            if (hook != null) {
                Runtime.getRuntime().removeShutdownHook(hook);
            }
        } catch (IllegalStateException alreadyShuttingDown) {
            // Then the hook has run or is running.
        }
    }
}
