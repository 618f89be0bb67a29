package dev.agentharness.core.error;

/**
 * Thrown by a step or a skill to say that it did nothing, such as "no such account". It is not retried. Any other
 * exception from a write leaves open whether the write happened.
 */
public final class RefusedException extends HarnessException {
    private static final long serialVersionUID = 1L;

    public RefusedException(String message) {
        this("REFUSED", message);
    }

    public RefusedException(String code, String message) {
        super(code, message);
    }
}
