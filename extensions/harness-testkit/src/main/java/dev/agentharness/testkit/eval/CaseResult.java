package dev.agentharness.testkit.eval;

import dev.agentharness.core.Spend;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What became of one case.
 *
 * @param runId the version's run, whose handle gives its history and its questions
 * @param output null unless that run completed
 * @param scores by scorer, without those that gave none
 * @param problem why the outcome is not {@code SCORED}, or empty
 * @param spend the version's own, without the scorers'
 */
public record CaseResult(
        Case example,
        Outcome outcome,
        String runId,
        @Nullable JsonNode output,
        Map<String, Score> scores,
        String problem,
        Spend spend) {
    /** All but the first and the last are the status of the version's run. */
    public enum Outcome {
        SCORED,
        FAILED,
        WAITING,
        PAUSED,
        CANCELLED,
        SCORER_FAILED
    }

    public CaseResult {
        scores = Map.copyOf(scores);
    }

    /** A missing score counts as 0, so that failing the hard cases cannot raise a mean. */
    double value(String scorer) {
        Score score = scores.get(scorer);
        return score == null ? 0 : score.value();
    }
}
