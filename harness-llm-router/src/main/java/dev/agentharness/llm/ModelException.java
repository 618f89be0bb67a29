package dev.agentharness.llm;

import dev.agentharness.core.error.HarnessException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A model call failed. No key or configured header value appears in it. */
public final class ModelException extends HarnessException {
    private static final long serialVersionUID = 1L;

    /** What may help. The code of the exception is {@code MODEL_} and this name. */
    public enum Kind {
        /** The same model after a pause, and then the next. */
        RETRY,
        /** Waiting will not help, but another model may. */
        FALLBACK,
        /** A smaller request or a larger window. */
        CONTEXT,
        /** Nothing: the request is wrong. */
        FATAL
    }

    private final Kind kind;
    private final int status;
    private final @Nullable Duration retryAfter;
    private final boolean endpointAtFault;
    private final transient List<ModelAttempt> attempts;

    public ModelException(Kind kind, String message) {
        this(kind, message, null);
    }

    public ModelException(Kind kind, String message, @Nullable Throwable cause) {
        this(kind, message, cause, 0, null, kind == Kind.RETRY || kind == Kind.FALLBACK, List.of());
    }

    ModelException(
            Kind kind,
            String message,
            @Nullable Throwable cause,
            int status,
            @Nullable Duration retryAfter,
            boolean endpointAtFault,
            List<ModelAttempt> attempts) {
        super("MODEL_" + kind, message, cause);
        this.kind = kind;
        this.status = status;
        this.retryAfter = retryAfter;
        this.endpointAtFault = endpointAtFault;
        this.attempts = List.copyOf(attempts);
    }

    public Kind kind() {
        return kind;
    }

    /** The HTTP status, or 0 if there was none. */
    public int status() {
        return status;
    }

    /** How long the server asked us to wait. */
    public Optional<Duration> retryAfter() {
        return Optional.ofNullable(retryAfter);
    }

    /** From a router: everything that it tried. */
    public List<ModelAttempt> attempts() {
        return attempts;
    }

    /** False once a router has spent its retries. */
    @Override
    public boolean retryable() {
        return kind == Kind.RETRY && attempts.isEmpty();
    }

    /** A failure that says nothing about the endpoint's health. */
    static ModelException ofRequest(Kind kind, String message) {
        return new ModelException(kind, message, null, 0, null, false, List.of());
    }

    /** Whether other requests would probably fail too, so that this counts against the endpoint's health. */
    boolean endpointAtFault() {
        return endpointAtFault;
    }
}
