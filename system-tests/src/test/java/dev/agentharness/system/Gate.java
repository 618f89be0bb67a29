package dev.agentharness.system;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Holds a step until the test lets it go. */
final class Gate {
    private final CompletableFuture<Boolean> reached = new CompletableFuture<>();
    private final CountDownLatch open = new CountDownLatch(1);

    String pass() throws InterruptedException {
        reached.complete(true);
        open.await();
        return "passed";
    }

    void awaitReached() {
        reached.orTimeout(1, TimeUnit.MINUTES).join();
    }

    void open() {
        open.countDown();
    }
}
