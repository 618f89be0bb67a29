package dev.agentharness.core;

/**
 * Why a run has its status.
 *
 * @param code for a failure, its code; for a bound, {@code TURNS}, {@code TOKENS}, {@code COST} or {@code ACTIVE_TIME};
 *     otherwise the kind's name
 * @param path the step concerned, or empty
 */
public record Reason(Kind kind, String code, String path, String message) {
    /** The names are stored. */
    public enum Kind {
        FINISHED,
        /** It is executing elsewhere, or waits for an owner. */
        IN_PROGRESS,
        /** In order of urgency: a run that waits for several things names the first of these. */
        UNKNOWN_OUTCOME,
        ANSWER,
        /** From another run; with the code {@code REPLY} if it is the reply to a request. */
        MESSAGE,
        TIMER,
        OPERATOR,
        BOUND,
        CHANGED_CODE,
        CRASH_LOOP,
        FAILURE
    }

    static Reason of(Kind kind, String path, String message) {
        return new Reason(kind, kind.name(), path, message);
    }
}
