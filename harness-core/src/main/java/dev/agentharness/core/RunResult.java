package dev.agentharness.core;

import dev.agentharness.core.error.HarnessException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A run at the moment when it ended or came to rest.
 *
 * @param <O> the flow's output
 */
public final class RunResult<O> {
    private final String id;
    private final RunStatus status;
    private final Notes.Rest rest;
    private final Supplier<O> output;
    private final @Nullable Throwable cause;

    RunResult(String id, RunStatus status, Notes.Rest rest, Supplier<O> output, @Nullable Throwable cause) {
        this.id = id;
        this.status = status;
        this.rest = rest;
        this.output = output;
        this.cause = cause;
    }

    public String id() {
        return id;
    }

    public RunStatus status() {
        return status;
    }

    public Reason reason() {
        return rest.reason();
    }

    public Spend spend() {
        return rest.spend();
    }

    /**
     * The flow's output.
     *
     * @throws HarnessException with the reason's code and message, unless the run is {@link RunStatus#COMPLETED}
     */
    public O output() {
        if (status != RunStatus.COMPLETED) {
            throw new HarnessException(reason().code(), toString(), cause);
        }
        return output.get();
    }

    @Override
    public String toString() {
        return "Run \"" + id + "\" is " + status + (status == RunStatus.COMPLETED ? "" : ": " + reason().message());
    }
}
