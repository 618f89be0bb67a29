package dev.agentharness.console;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Gives listeners turns to write, at a rate for all of them together. Many listeners then write seldom and in bulk, and
 * leave the cores to the runs. The writing comes after the turn, so a stalled listener holds up no other.
 */
final class Pace {
    private static final long NANOS_PER_TURN = 2_000_000;
    /** 25 MB a second. */
    private static final long NANOS_PER_BYTE = 40;

    private final ReentrantLock queue = new ReentrantLock(true);
    private long nextTurn = System.nanoTime();

    /** Waits for a turn, and returns the frames that there are by then. */
    List<Channel.Frame> take(Supplier<List<Channel.Frame>> frames) throws InterruptedException {
        queue.lockInterruptibly();
        try {
            TimeUnit.NANOSECONDS.sleep(nextTurn - System.nanoTime());
            List<Channel.Frame> taken = frames.get();
            long bytes = taken.stream().mapToLong(frame -> frame.bytes().length).sum();
            nextTurn = System.nanoTime() + NANOS_PER_TURN + bytes * NANOS_PER_BYTE;
            return taken;
        } finally {
            queue.unlock();
        }
    }
}
