package dev.agentharness.core;

import java.util.concurrent.ConcurrentHashMap;

/** A thread-safe set in which a key stays until it was removed as often as it was added. */
final class Tally<K> {
    private final ConcurrentHashMap<K, Integer> counts = new ConcurrentHashMap<>();

    void add(K key) {
        counts.merge(key, 1, Integer::sum);
    }

    void remove(K key) {
        counts.computeIfPresent(key, (same, count) -> count == 1 ? null : count - 1);
    }

    boolean contains(K key) {
        return counts.containsKey(key);
    }
}
