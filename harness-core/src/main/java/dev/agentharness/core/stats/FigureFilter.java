package dev.agentharness.core.stats;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A period, from inclusive and before exclusive, and optionally one tenant and one flow. */
public record FigureFilter(
        Instant from,
        Instant before,
        @Nullable String tenant,
        @Nullable String flow) {
    public static FigureFilter since(Instant from) {
        return between(from, Instant.ofEpochMilli(Long.MAX_VALUE));
    }

    public static FigureFilter between(Instant from, Instant before) {
        return new FigureFilter(from, before, null, null);
    }

    public FigureFilter withTenant(String value) {
        return new FigureFilter(from, before, value, flow);
    }

    public FigureFilter withFlow(String value) {
        return new FigureFilter(from, before, tenant, value);
    }
}
