package dev.agentharness.core;

import dev.agentharness.core.json.Lazy;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Makes daemon threads that inherit no thread-locals, so that nothing of one caller stays on a pooled thread. */
final class Threads {
    private static final boolean VIRTUAL = Runtime.version().feature() >= 21;

    private Threads() {}

    static int defaultMaxActiveRuns() {
        return VIRTUAL ? 10_000 : 1_000;
    }

    static ThreadFactory platform(String name) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return task -> {
            Thread thread = new Thread(null, task, name, 0, false);
            thread.setDaemon(true);
            thread.setContextClassLoader(loader);
            return thread;
        };
    }

    /** A thread for each task: virtual where the JVM has them, else from a pool that empties when idle. */
    static Executor forRuns() {
        if (!VIRTUAL) {
            return new ThreadPoolExecutor(
                    0, Integer.MAX_VALUE, 2, TimeUnit.SECONDS, new SynchronousQueue<>(), platform("harness-run"));
        }
        Lazy<ThreadFactory> factory = new Lazy<>(Threads::virtual);
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        return task -> {
            Thread thread = factory.get().newThread(task);
            thread.setContextClassLoader(loader);
            thread.start();
        };
    }

    private static ThreadFactory virtual() {
        try {
            Class<?> type = Class.forName("java.lang.Thread$Builder");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            type.getMethod("name", String.class).invoke(builder, "harness-run");
            type.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
            return (ThreadFactory) type.getMethod("factory").invoke(builder);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This JVM should have virtual threads", e);
        }
    }
}
