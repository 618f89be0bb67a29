package dev.agentharness.console;

import dev.agentharness.core.RunHandle;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.event.Subscription;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * One run's latest events, read from the store and encoded once for all of its listeners. It never waits for a listener:
 * one that falls behind the ring is told so, and reads the store.
 */
final class Channel {
    /** Streamed text has the sequence of the stored event that it follows. */
    record Frame(long sequence, boolean stored, boolean last, byte[] bytes) {}

    private static final int RING = 4_096;

    private final Frame[] ring = new Frame[RING];
    private final Subscription subscription;
    private long count;

    /** Guarded by the map that holds this channel. */
    int listeners;

    Channel(RunHandle<?> run, long after, Masks masks) {
        subscription = run.events(after, event -> add(frame(event, masks)));
    }

    static Frame frame(RunEvent event, Masks masks) {
        boolean stored = event.type() != EventType.TEXT_DELTA && event.type() != EventType.TEXT_RESET;
        boolean last = event.type() == EventType.RUN_COMPLETED || event.type() == EventType.RUN_CANCELLED;
        return new Frame(
                event.sequence(),
                stored,
                last,
                Wire.frame(stored ? event.sequence() : null, Event.brief(event, masks)));
    }

    private synchronized void add(Frame frame) {
        ring[(int) (count++ % RING)] = frame;
        notifyAll();
    }

    synchronized long position() {
        return count;
    }

    /** Whether a frame is at the position by the end of the wait. */
    synchronized boolean await(long position, Duration wait) throws InterruptedException {
        long deadline = System.nanoTime() + wait.toNanos();
        while (count == position && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return count > position;
    }

    /** The frames from a position on, or none if the first of them has left the ring. */
    synchronized List<Frame> from(long position) {
        return count - position > RING
                ? List.of()
                : LongStream.range(position, count)
                        .mapToObj(at -> ring[(int) (at % RING)])
                        .toList();
    }

    void close() {
        subscription.close();
    }
}
