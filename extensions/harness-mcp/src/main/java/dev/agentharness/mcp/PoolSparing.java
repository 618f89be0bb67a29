package dev.agentharness.mcp;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.RefusedException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Blocks in a way that lets a fork-join pool add a thread meanwhile. The JDK's HTTP client completes its replies on the
 * common pool, so callers that filled that pool, as a parallel stream does, would wait for themselves.
 */
final class PoolSparing<T> implements ForkJoinPool.ManagedBlocker {
    private final Supplier<T> work;
    private boolean begun;
    private @Nullable T result;

    private PoolSparing(Supplier<T> work) {
        this.work = work;
    }

    static <T> T call(Supplier<T> work) {
        PoolSparing<T> blocker = new PoolSparing<>(work);
        try {
            ForkJoinPool.managedBlock(blocker);
        } catch (RejectedExecutionException e) {
            if (blocker.begun) {
                throw e;
            }
            throw new RefusedException(
                    "MCP_UNREACHABLE", "The thread's pool has no spare thread left, so the call was not sent.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RefusedException("MCP_UNREACHABLE", "The thread's pool is stopping, so the call was not sent.");
        }
        return requireNonNull(blocker.result);
    }

    @Override
    public boolean block() {
        begun = true;
        result = work.get();
        return true;
    }

    @Override
    public boolean isReleasable() {
        return false;
    }
}
