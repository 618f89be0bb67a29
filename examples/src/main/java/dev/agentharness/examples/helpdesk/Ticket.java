package dev.agentharness.examples.helpdesk;

import static java.util.Objects.requireNonNullElse;

import jakarta.validation.constraints.NotBlank;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The help desk's state: a request, and what has been made of it so far.
 *
 * @param number the ticket that was opened, or empty
 * @param facts what the answer must tell the user
 * @param notes what reviewers have asked for
 */
public record Ticket(
        @NotBlank String user,
        @NotBlank String text,
        @Nullable Intent intent,
        boolean verified,
        String number,
        List<String> facts,
        String draft,
        double score,
        boolean approved,
        List<String> notes) {
    /** What the requester needs. */
    public enum Intent {
        /** How to do something. */
        QUESTION,
        /** A new password. */
        PASSWORD,
        /** Something is broken, or a person must act. */
        INCIDENT
    }

    /** A reviewer's verdict on a draft. {@code feedback} says what to change. */
    public record Review(boolean approved, @Nullable String feedback) {}

    public Ticket {
        number = requireNonNullElse(number, "");
        draft = requireNonNullElse(draft, "");
    }

    public static Ticket of(String user, String text) {
        return new Ticket(user, text, null, false, "", List.of(), "", 0, false, List.of());
    }

    Ticket withIntent(Intent value) {
        return new Ticket(user, text, value, verified, number, facts, draft, score, approved, notes);
    }

    Ticket withVerified(boolean value) {
        return new Ticket(user, text, intent, value, number, facts, draft, score, approved, notes);
    }

    Ticket withNumber(String value) {
        return new Ticket(user, text, intent, verified, value, facts, draft, score, approved, notes);
    }

    Ticket withFact(String fact) {
        return new Ticket(user, text, intent, verified, number, plus(facts, fact), draft, score, approved, notes);
    }

    Ticket withDraft(String value) {
        return new Ticket(user, text, intent, verified, number, facts, value, score, approved, notes);
    }

    Ticket withScore(double value) {
        return new Ticket(user, text, intent, verified, number, facts, draft, value, approved, notes);
    }

    Ticket withReview(Review review) {
        return new Ticket(
                user,
                text,
                intent,
                verified,
                number,
                facts,
                draft,
                score,
                review.approved(),
                review.feedback() == null ? notes : plus(notes, review.feedback()));
    }

    /** What the writer is given. */
    String brief() {
        return "Facts:\n" + lines(facts) + "Reviewer's notes:\n" + lines(notes) + "Earlier draft: " + draft
                + "\nRequest: " + text;
    }

    private static String lines(List<String> items) {
        return items.stream().map(item -> "- " + item + "\n").collect(Collectors.joining());
    }

    private static List<String> plus(List<String> items, String item) {
        return Stream.concat(items.stream(), Stream.of(item)).toList();
    }
}
