package dev.agentharness.testkit.eval;

import dev.agentharness.core.Spend;
import java.util.List;

/** One version's results: one for each case, in the data set's order. */
public record Report(String version, List<String> scorers, List<CaseResult> results) {
    public Report {
        scorers = List.copyOf(scorers);
        results = List.copyOf(results);
    }

    /** Over all cases. One with no score counts as 0. */
    public double mean(String scorer) {
        if (!scorers.contains(scorer)) {
            throw new IllegalArgumentException("There is no scorer \"" + scorer + "\". There are " + scorers + ".");
        }
        return results.stream()
                .mapToDouble(result -> result.value(scorer))
                .average()
                .orElse(0);
    }

    public long count(CaseResult.Outcome outcome) {
        return results.stream().filter(result -> result.outcome() == outcome).count();
    }

    /** The version's own, without the scorers'. */
    public Spend spend() {
        return results.stream().map(CaseResult::spend).reduce(Spend.NONE, Spend::plus);
    }

    /** Means, outcomes and spend, and then each case that was not scored. */
    public String table() {
        return Tables.summary(List.of(this)) + Tables.problems(List.of(this));
    }
}
