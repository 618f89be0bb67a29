package dev.agentharness.core.store;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One line of a journal. The payloads are opaque to a store. */
public record Entry(
        long sequence,
        EventType type,
        String path,
        String label,
        long time,
        byte @Nullable [] arguments,
        byte @Nullable [] value,
        byte @Nullable [] detail) {
    public RunEvent toEvent() {
        return new RunEvent(sequence, type, path, label, Instant.ofEpochMilli(time), arguments, value, detail);
    }

    public Entry withValue(byte @Nullable [] other) {
        return new Entry(sequence, type, path, label, time, arguments, other, detail);
    }

    public int payloadBytes() {
        return length(arguments) + length(value) + length(detail);
    }

    private static int length(byte @Nullable [] payload) {
        return payload == null ? 0 : payload.length;
    }
}
