package dev.agentharness.core;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Interrupts users' code that runs past its time limit. Setting and clearing an alarm costs no thread switch. */
final class Alarms {
    /** How long code may ignore its interrupt before its run is failed without it. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long LONGEST_SLEEP_NANOS = TimeUnit.SECONDS.toNanos(1);

    final class Alarm {
        private final Thread thread = Thread.currentThread();
        private final Runnable ifIgnored;
        private volatile long due;

        // Guarded by this.
        private boolean rang;
        private boolean cleared;

        private Alarm(long due, Runnable ifIgnored) {
            this.due = due;
            this.ifIgnored = ifIgnored;
        }

        /** No interrupt of this alarm's is pending or will come once this returns. */
        synchronized void clear() {
            cleared = true;
            set.remove(this);
            if (rang) {
                Thread.interrupted();
            }
        }

        private synchronized void ring(long now) {
            if (cleared) {
                return;
            }
            due = now + GRACE_NANOS;
            if (rang) {
                set.remove(this);
                ifIgnored.run();
            } else {
                rang = true;
                thread.interrupt();
            }
        }
    }

    private final Set<Alarm> set = ConcurrentHashMap.newKeySet();
    private final Thread watcher;
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile long nextLook = System.nanoTime();

    Alarms(BooleanSupplier closed) {
        watcher = Threads.platform("harness-alarms").newThread(() -> watch(closed));
    }

    /** Interrupts the calling thread at {@code due}, by {@link System#nanoTime}. {@code ifIgnored} must not block. */
    Alarm set(long due, Runnable ifIgnored) {
        Alarm alarm = new Alarm(due, ifIgnored);
        set.add(alarm);
        if (!started.get() && started.compareAndSet(false, true)) {
            watcher.start();
        } else if (due - nextLook < 0) {
            LockSupport.unpark(watcher);
        }
        return alarm;
    }

    private void watch(BooleanSupplier closed) {
        while (!closed.getAsBoolean() || !set.isEmpty()) {
            long now = System.nanoTime();
            long next = now + LONGEST_SLEEP_NANOS;
            // Before looking, so that an alarm that the look misses wakes this thread again.
            nextLook = next;
            for (Alarm alarm : set) {
                if (alarm.due - now <= 0) {
                    alarm.ring(now);
                }
                next = alarm.due - next < 0 ? alarm.due : next;
            }
            nextLook = next;
            LockSupport.parkNanos(this, next - System.nanoTime());
        }
    }
}
