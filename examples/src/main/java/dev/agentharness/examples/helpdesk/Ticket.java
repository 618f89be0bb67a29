package dev.agentharness.examples.helpdesk;

import jakarta.validation.constraints.NotBlank;
import org.jspecify.annotations.Nullable;

/** The help desk's state: a request, and what has been made of it so far. */
public record Ticket(
        @NotBlank String text,
        @Nullable Intent intent,
        @Nullable String answer) {
    /** What the requester needs. */
    public enum Intent {
        /** How to do something. */
        QUESTION,
        /** Something is broken, or a person must act. */
        INCIDENT
    }

    public static Ticket of(String text) {
        return new Ticket(text, null, null);
    }

    Ticket withIntent(Intent value) {
        return new Ticket(text, value, answer);
    }

    Ticket withAnswer(String value) {
        return new Ticket(text, intent, value);
    }
}
