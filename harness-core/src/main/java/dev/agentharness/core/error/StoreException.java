package dev.agentharness.core.error;

import org.jspecify.annotations.Nullable;

/** The store could not be opened, read or written. Whatever it acknowledged earlier is intact. */
public final class StoreException extends HarnessException {
    private static final long serialVersionUID = 1L;

    public StoreException(String message) {
        this(message, null);
    }

    public StoreException(String message, @Nullable Throwable cause) {
        super("STORE_FAILED", message, cause);
    }
}
