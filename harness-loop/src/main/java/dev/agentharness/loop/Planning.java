package dev.agentharness.loop;

import dev.agentharness.llm.ChatModel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How plans are made. Immutable.
 *
 * @param reviewer a model that may send a plan back, up to three rounds; or null
 * @param confirmWithin how long a person has to confirm each plan; or null for no confirming
 */
public record Planning(
        int maxReplans,
        @Nullable ChatModel reviewer,
        @Nullable Duration confirmWithin) {
    /** A reviewer's or a person's word on a plan. A person's rejection with no feedback ends the run. */
    public record Review(boolean approved, @Nullable String feedback) {}

    /** Two replans, and no review. */
    public static Planning defaults() {
        return new Planning(2, null, null);
    }

    public Planning withMaxReplans(int replans) {
        return new Planning(replans, reviewer, confirmWithin);
    }

    public Planning withReviewer(ChatModel model) {
        return new Planning(maxReplans, ModelCalls.routed(model), confirmWithin);
    }

    /** The pending request's arguments are the {@link Plan}, and its answer is a {@link Review}. */
    public Planning withConfirmation(Duration within) {
        return new Planning(maxReplans, reviewer, within);
    }
}
