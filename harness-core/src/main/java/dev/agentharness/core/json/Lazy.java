package dev.agentharness.core.json;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value made on first use. Threads that race may each make it, so it must not matter which one is kept. */
public final class Lazy<T> implements Supplier<T> {
    private final Supplier<T> maker;
    private volatile @Nullable T value;

    public Lazy(Supplier<T> maker) {
        this.maker = maker;
    }

    @Override
    public T get() {
        T known = value;
        if (known == null) {
            known = maker.get();
            value = known;
        }
        return known;
    }
}
