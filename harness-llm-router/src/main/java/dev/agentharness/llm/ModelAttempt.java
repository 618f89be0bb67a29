package dev.agentharness.llm;

/** A model that was tried or passed by, and why it did not serve the call. */
public record ModelAttempt(String model, ModelException.Kind kind, String message) {
    static final String PASSED_BY = "passed by: ";
    static final String CANCELLED = "cancelled: ";

    /** False if the router passed the model by, or cancelled it because another was quicker. */
    public boolean hasFailed() {
        return !message.startsWith(PASSED_BY) && !message.startsWith(CANCELLED);
    }

    @Override
    public String toString() {
        return kind + " " + (message.startsWith(model + ":") ? message : model + ": " + message);
    }
}
