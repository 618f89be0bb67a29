package dev.agentharness.llm;

/** A model that was tried or passed by, and why it did not serve the call. */
public record ModelAttempt(String model, ModelException.Kind kind, String message) {
    @Override
    public String toString() {
        return kind + " " + (message.startsWith(model + ":") ? message : model + ": " + message);
    }
}
