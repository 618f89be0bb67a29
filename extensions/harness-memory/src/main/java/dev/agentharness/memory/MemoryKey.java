package dev.agentharness.memory;

import dev.agentharness.core.json.JsonType;
import tools.jackson.core.type.TypeReference;

/**
 * The name and the type of a value in {@link StructuredMemory}.
 *
 * @param shared whether the tenant has one value, rather than each user their own
 */
public record MemoryKey<T>(String name, JsonType<T> type, boolean shared) {
    public MemoryKey {
        if (!name.matches("[A-Za-z0-9_.-]{1,64}")) {
            throw new IllegalArgumentException(
                    "A key's name has 1 to 64 letters, digits, dots, - and _, not \"" + name + "\"");
        }
    }

    public static <T> MemoryKey<T> of(String name, Class<T> type) {
        return new MemoryKey<>(name, JsonType.of(type), false);
    }

    public static <T> MemoryKey<T> of(String name, TypeReference<T> type) {
        return new MemoryKey<>(name, JsonType.of(type), false);
    }

    /** A model may read such a value, and cannot write it. */
    public MemoryKey<T> sharedWithinTenant() {
        return new MemoryKey<>(name, type, true);
    }
}
