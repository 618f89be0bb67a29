package dev.agentharness.config;

import java.util.LinkedHashSet;
import java.util.Set;

/** Gathers the mistakes of independent parts, so that one load reports them together. */
final class Mistakes {
    private static final int MOST = 50;

    private final Set<String> found = new LinkedHashSet<>();

    void attempt(Runnable part) {
        try {
            if (found.size() < MOST) {
                part.run();
            }
        } catch (DefinitionException e) {
            found.addAll(e.mistakes());
        }
    }

    void throwIfAny() {
        if (!found.isEmpty()) {
            throw new DefinitionException(found);
        }
    }
}
