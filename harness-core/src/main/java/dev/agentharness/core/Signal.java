package dev.agentharness.core;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Unwinds a flow. An {@link Error}, so that {@code catch (Exception e)} in users' code lets it pass. */
final class Signal extends Error {
    private static final long serialVersionUID = 1L;

    /**
     * One thing that a branch waits for.
     *
     * @param target the entry that a reply would be bound to, or 0
     * @param until when it goes on regardless
     */
    record Wait(Reason reason, long target, long until) {
        static Wait timer(String path, long until) {
            return new Wait(
                    Reason.of(
                            Reason.Kind.TIMER,
                            path,
                            "\"" + path + "\" waits until " + Instant.ofEpochMilli(until) + "."),
                    0,
                    until);
        }
    }

    /** Empty when the whole execution is stopping. */
    final transient List<Wait> waits;

    private Signal(List<Wait> waits) {
        super("The run is being suspended or stopped. Let this pass.", null, false, false);
        this.waits = waits;
    }

    static Signal stop() {
        return new Signal(List.of());
    }

    static Signal waitFor(List<Wait> waits) {
        return new Signal(waits);
    }

    boolean isStop() {
        return waits.isEmpty();
    }

    boolean awaits(long target) {
        return waits.stream().anyMatch(wait -> wait.target() == target);
    }

    long earliest() {
        return waits.stream().mapToLong(Wait::until).min().orElse(Notes.NEVER);
    }

    @Nullable
    Long earliestTimer() {
        return waits.stream()
                .filter(wait -> wait.reason().kind() == Reason.Kind.TIMER)
                .map(Wait::until)
                .min(Long::compare)
                .orElse(null);
    }

    Reason mostUrgent() {
        return waits.stream()
                .map(Wait::reason)
                .min(Comparator.comparing(Reason::kind))
                .orElseThrow();
    }

    @Nullable
    List<Long> replies() {
        return waits.stream().allMatch(wait -> wait.reason().code().equals(ScopeMailbox.AWAITS_REPLY))
                ? waits.stream().map(Wait::target).toList()
                : null;
    }
}
