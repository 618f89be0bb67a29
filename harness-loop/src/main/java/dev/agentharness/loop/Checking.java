package dev.agentharness.loop;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.llm.ChatModel;
import jakarta.validation.constraints.DecimalMax;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.NotNull;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * How PDCA checks each task. Immutable.
 *
 * @param checker null to use the agent's router, with the purpose {@code CHECK}
 * @param maxAttempts at one task, before the rest is planned anew
 * @param learner is given what passed; or null
 */
public record Checking(
        List<Rule> rules,
        @Nullable ChatModel checker,
        double minScore,
        int maxAttempts,
        Duration escalationExpiry,
        @Nullable Learner learner) {
    /** A check in code, which runs before the model's. */
    @FunctionalInterface
    public interface Rule {
        /** What is wrong with the output; empty if nothing. */
        List<String> problems(Plan.Task task, JsonNode output) throws Exception;
    }

    /** What the check found. */
    public record Report(
            @NotNull Verdict verdict,
            @DecimalMin("0") @DecimalMax("1") double score,
            @Nullable List<String> problems,
            @Nullable String advice,

            @JsonPropertyDescription("For a failure, what should happen next") @Nullable
            Action action) {}

    /** {@code UNCHECKED} means that the check itself broke or could not tell. */
    public enum Verdict {
        PASS,
        FAIL,
        UNCHECKED
    }

    /** What happens after a check. */
    public enum Action {
        ACCEPT,
        /** The same again. */
        RETRY,
        /** The task's fallback skill. */
        DEGRADE,
        /** Again, with the advice as a correction. */
        REFINE,
        REPLAN,
        /** A person decides. */
        ESCALATE
    }

    /** What is put to a person, who answers with a {@link Decision}. */
    public record Escalation(Plan.Task task, JsonNode output, Report report) {}

    /** A person's choice, with a correction for {@code REFINE} or {@code REPLAN}. */
    public record Decision(@NotNull Action action, @Nullable String note) {}

    public Checking {
        rules = List.copyOf(rules);
    }

    /** A score of 0.7, three attempts, and seven days for a person. */
    public static Checking defaults() {
        return new Checking(List.of(), null, 0.7, 3, Duration.ofDays(7), null);
    }

    public Checking withRule(Rule rule) {
        return new Checking(
                Stream.concat(rules.stream(), Stream.of(rule)).toList(),
                checker,
                minScore,
                maxAttempts,
                escalationExpiry,
                learner);
    }

    public Checking withChecker(ChatModel model) {
        return new Checking(rules, ModelCalls.routed(model), minScore, maxAttempts, escalationExpiry, learner);
    }

    public Checking withMinScore(double score) {
        return new Checking(rules, checker, score, maxAttempts, escalationExpiry, learner);
    }

    /** Hands over the tasks that passed, once the agent has its answer. One that a person let through did not pass. */
    public Checking withLearner(Learner value) {
        return new Checking(rules, checker, minScore, maxAttempts, escalationExpiry, value);
    }
}
