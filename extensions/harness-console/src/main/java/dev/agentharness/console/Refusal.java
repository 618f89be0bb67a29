package dev.agentharness.console;

import dev.agentharness.core.error.HarnessException;

/** Ends a request with an error status. */
final class Refusal extends HarnessException {
    private static final long serialVersionUID = 1L;

    final int status;

    Refusal(int status, String code, String message) {
        super(code, message);
        this.status = status;
    }

    static Refusal badRequest(String message) {
        return new Refusal(400, "BAD_REQUEST", message);
    }

    static Refusal notFound(String message) {
        return new Refusal(404, "NOT_FOUND", message);
    }
}
