package dev.agentharness.core.error;

import org.jspecify.annotations.Nullable;

/** The root of the library's exceptions. Its {@link #code()} is stored with a failure, so it outlives the process. */
public class HarnessException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String code;

    public HarnessException(String code, String message) {
        this(code, message, null);
    }

    public HarnessException(String code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    /** A short, stable name for what went wrong, such as {@code INVALID_VALUE}. */
    public final String code() {
        return code;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }

    /** Whether a retry policy may try again: false if the failure would repeat, or a lower layer has already retried. */
    public boolean retryable() {
        return false;
    }
}
