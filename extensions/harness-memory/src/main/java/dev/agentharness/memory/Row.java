package dev.agentharness.memory;

import dev.agentharness.core.json.JsonType;

/**
 * An entry as an index holds it.
 *
 * @param topic is the same for entries that may be merged
 * @param model the id of the model that made the vector; with none, both are empty
 * @param vector of length one
 */
record Row(MemoryEntry entry, String topic, String model, float[] vector) {
    static final JsonType<MemoryEntry> ENTRY = JsonType.of(MemoryEntry.class);

    String id() {
        return entry.id();
    }
}
