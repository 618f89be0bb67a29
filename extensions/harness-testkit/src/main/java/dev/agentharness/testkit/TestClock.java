package dev.agentharness.testkit;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.RunClock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;

/** A clock that moves when told to, and that jumps over sleeps and retry pauses. Give it to the runtime's builder. */
public final class TestClock implements RunClock {
    private final AtomicReference<Instant> now;
    private final boolean skips;

    private TestClock(boolean skips) {
        this.now = new AtomicReference<>(Instant.ofEpochMilli(System.currentTimeMillis()));
        this.skips = skips;
    }

    /** Jumps to each timer as soon as a run has nothing else to do. To let a question expire, {@link #advance} it. */
    public static TestClock skipping() {
        return new TestClock(true);
    }

    /** Moves through {@link #advance} alone. */
    public static TestClock manual() {
        return new TestClock(false);
    }

    /** A run that is executing counts the jump as active time, so wait for its {@code result()} first. */
    public void advance(Duration duration) {
        now.updateAndGet(time -> time.plus(duration));
    }

    @Override
    public Instant instant() {
        return requireNonNull(now.get());
    }

    @Override
    public boolean skipTo(Instant time) {
        if (skips) {
            now.updateAndGet(current -> time.isAfter(current) ? time : current);
        }
        return skips;
    }
}
