package dev.agentharness.loop;

import static java.util.Objects.requireNonNull;

import dev.agentharness.llm.ChatModel;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How plans are made. Immutable.
 *
 * @param reviewer a model that may send a plan back, up to three rounds; or null
 * @param confirmWithin how long a person has to confirm each plan; or null for no confirming
 * @param briefings by name, in the order in which the planner sees them
 */
public record Planning(
        int maxReplans,
        @Nullable ChatModel reviewer,
        @Nullable Duration confirmWithin,
        Map<String, Briefing> briefings) {
    /** A reviewer's or a person's word on a plan. A person's rejection with no feedback ends the run. */
    public record Review(boolean approved, @Nullable String feedback) {}

    public Planning {
        briefings = Collections.unmodifiableMap(new LinkedHashMap<>(briefings));
    }

    /** Two replans, and no review. */
    public static Planning defaults() {
        return new Planning(2, null, null, Map.of());
    }

    public Planning withMaxReplans(int replans) {
        return new Planning(replans, reviewer, confirmWithin, briefings);
    }

    public Planning withReviewer(ChatModel model) {
        return new Planning(maxReplans, ModelCalls.routed(model), confirmWithin, briefings);
    }

    /** The pending request's arguments are the {@link Plan}, and its answer is a {@link Review}. */
    public Planning withConfirmation(Duration within) {
        return new Planning(maxReplans, reviewer, within, briefings);
    }

    /**
     * Asks {@code briefing} before each plan, in a recorded read, and shows its text to the planner as data. If it fails,
     * the journal says so and the plan is made without it. Adding or removing one strands no run.
     */
    public Planning withBriefing(String name, Briefing briefing) {
        if (!name.matches("[A-Za-z0-9_-]{1,40}") || briefings.containsKey(name)) {
            throw new IllegalArgumentException(
                    "A briefing needs a name of its own, of 1 to 40 letters, digits, - and _, not \"" + name + "\"");
        }
        Map<String, Briefing> all = new LinkedHashMap<>(briefings);
        all.put(name, requireNonNull(briefing, "briefing"));
        return new Planning(maxReplans, reviewer, confirmWithin, all);
    }
}
