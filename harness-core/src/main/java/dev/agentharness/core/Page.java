package dev.agentharness.core;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Part of a listing. While {@code next} is present, give it to {@link RunFilter#after} for more. */
public record Page<T>(List<T> items, Optional<String> next) implements Iterable<T> {
    public Page {
        items = List.copyOf(items);
    }

    @Override
    public Iterator<T> iterator() {
        return items.iterator();
    }
}
