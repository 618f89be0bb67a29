package dev.agentharness.core;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How to start or resume a run. Immutable; each method returns a changed copy. */
public final class RunOptions {
    private static final RunOptions DEFAULTS = new RunOptions(null, Caller.ANONYMOUS, null, Map.of(), false, null);

    final @Nullable String runId;
    final Caller caller;
    final @Nullable Bounds bounds;
    final Map<String, String> options;
    final boolean changedStepsAllowed;
    final @Nullable String conversation;

    private RunOptions(
            @Nullable String runId,
            Caller caller,
            @Nullable Bounds bounds,
            Map<String, String> options,
            boolean changedStepsAllowed,
            @Nullable String conversation) {
        this.conversation = conversation;
        this.runId = runId;
        this.caller = caller;
        this.bounds = bounds;
        this.options = options;
        this.changedStepsAllowed = changedStepsAllowed;
    }

    /** A new id, the anonymous caller and the runtime's bounds. */
    public static RunOptions defaults() {
        return DEFAULTS;
    }

    /** The id is the run's idempotency key within its tenant: 1 to 255 characters, with no control characters. */
    public static RunOptions id(String id) {
        return new RunOptions(Names.check("A run id", id), Caller.ANONYMOUS, null, Map.of(), false, null);
    }

    public RunOptions caller(String tenant, String user) {
        return caller(Caller.of(tenant, user));
    }

    /** On resume this only says in which tenant to look; the run keeps the caller that started it. */
    public RunOptions caller(Caller value) {
        return new RunOptions(runId, value, bounds, options, changedStepsAllowed, conversation);
    }

    /** On resume these replace the run's bounds. */
    public RunOptions bounds(Bounds value) {
        return new RunOptions(runId, caller, value, options, changedStepsAllowed, conversation);
    }

    /**
     * Makes the run the next turn of a conversation of its tenant. While another turn is unfinished it is refused with
     * the code {@code CONVERSATION_BUSY}, unless that turn has failed, which is then cancelled.
     */
    public RunOptions conversation(String id) {
        return new RunOptions(
                runId, caller, bounds, options, changedStepsAllowed, Names.check("A conversation id", id));
    }

    /** A value for the run's steps and skills to read. It is stored with the run. */
    public RunOptions option(String name, String value) {
        Map<String, String> more = new HashMap<>(options);
        more.put(name, value);
        return new RunOptions(runId, caller, bounds, Map.copyOf(more), changedStepsAllowed, conversation);
    }

    /**
     * On resume, accepts that the code now adds, drops or reorders steps. A renamed step counts as new and runs again.
     * Changed arguments, and dropping a write whose outcome is open, are still refused.
     */
    public RunOptions allowChangedSteps() {
        return new RunOptions(runId, caller, bounds, options, true, conversation);
    }
}
