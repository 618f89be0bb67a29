package dev.agentharness.skills;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.json.Json;
import jakarta.validation.constraints.NotNull;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A person's decision on a call, to give to {@link HarnessRuntime#answer}. The pending request's arguments are a
 * {@link Request}.
 *
 * @param arguments for {@link Decision#EDIT}, the arguments to use instead
 * @param reason for {@link Decision#REJECT}, what the model is told
 */
public record Approval(
        @NotNull Decision decision,
        @Nullable JsonNode arguments,
        @Nullable String reason) {
    /** What to do with the call. */
    public enum Decision {
        APPROVE,
        EDIT,
        REJECT
    }

    /** What is put to the person. {@code problem} says what was wrong with an earlier edit, or is empty. */
    public record Request(String skill, JsonNode arguments, String problem) {}

    public static Approval approve() {
        return new Approval(Decision.APPROVE, null, null);
    }

    public static Approval edit(Object arguments) {
        return new Approval(Decision.EDIT, Json.tree(arguments), null);
    }

    public static Approval reject(String reason) {
        return new Approval(Decision.REJECT, null, reason);
    }
}
