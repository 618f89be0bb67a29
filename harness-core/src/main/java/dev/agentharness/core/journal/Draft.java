package dev.agentharness.core.journal;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.Entry;
import org.jspecify.annotations.Nullable;

/** A journal entry before it has a position and a time. */
public record Draft(
        EventType type,
        String path,
        String label,
        byte @Nullable [] arguments,
        byte @Nullable [] value,
        byte @Nullable [] detail) {
    public static Draft of(Entry entry) {
        return new Draft(entry.type(), entry.path(), entry.label(), entry.arguments(), entry.value(), entry.detail());
    }

    public Entry at(long sequence, long time) {
        return new Entry(sequence, type, path, label, time, arguments, value, detail);
    }
}
