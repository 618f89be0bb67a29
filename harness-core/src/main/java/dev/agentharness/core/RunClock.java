package dev.agentharness.core;

import java.time.Instant;
import java.time.InstantSource;

/** The time for timers, expiry and the journal. Leases use the database's clock instead. */
public interface RunClock extends InstantSource {
    static RunClock system() {
        return new RunClock() {
            @Override
            public Instant instant() {
                return Instant.now();
            }

            @Override
            public long millis() {
                return System.currentTimeMillis();
            }
        };
    }

    /** Asked when a run has nothing to do before {@code time}. A test clock may jump there and return true. */
    default boolean skipTo(Instant time) {
        return false;
    }
}
