package dev.agentharness.core.error;

import org.jspecify.annotations.Nullable;

/**
 * A step, a called flow or a scope failed. The type, code and message are the same when the failure happens and when it
 * is replayed; the {@linkplain #getCause() cause} exists in the first case alone, so do not branch on it.
 */
public final class StepFailedException extends HarnessException {
    private static final long serialVersionUID = 1L;

    /** The code when nobody answered an {@code ask} in time. */
    public static final String EXPIRED = "EXPIRED";
    /** The code when a read ran past its timeout. */
    public static final String TIMEOUT = "TIMEOUT";
    /** The code when a write was resolved as not done. */
    public static final String NOT_DONE = "NOT_DONE";
    /** The code when a write was done but its result could not be stored. Do not repeat the write. */
    public static final String RESULT_NOT_STORED = "RESULT_NOT_STORED";

    private final String path;
    private final String origin;
    private final String detail;
    private final boolean retryable;

    public StepFailedException(
            String code, String detail, String path, String origin, boolean retryable, @Nullable Throwable cause) {
        super(code, "Step \"" + origin + "\" failed: " + detail, cause);
        this.path = path;
        this.origin = origin;
        this.detail = detail;
        this.retryable = retryable;
    }

    /** The step or scope whose call threw this exception. */
    public String path() {
        return path;
    }

    /** The innermost step in which the failure began. */
    public String origin() {
        return origin;
    }

    /** The original message, without the path. */
    public String detail() {
        return detail;
    }

    @Override
    public boolean retryable() {
        return retryable;
    }
}
