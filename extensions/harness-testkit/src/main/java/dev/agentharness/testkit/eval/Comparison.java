package dev.agentharness.testkit.eval;

import java.util.ArrayList;
import java.util.List;

/** Two versions on the same cases, by the same scorers. */
public final class Comparison {
    /** Equal means can differ in their last bits, with the order of their terms. */
    private static final double ROUNDING = 1e-9;

    private final Report baseline;
    private final Report candidate;

    Comparison(Report baseline, Report candidate) {
        this.baseline = baseline;
        this.candidate = candidate;
    }

    public Report baseline() {
        return baseline;
    }

    public Report candidate() {
        return candidate;
    }

    /** Both summaries, each score that fell, and each case that was not scored. */
    public String table() {
        List<Report> both = List.of(baseline, candidate);
        return Tables.summary(both) + Tables.drops(baseline, candidate) + Tables.problems(both);
    }

    public void assertNoWorse() {
        assertNoWorse(0);
    }

    /**
     * Fails a test, with the table, if a scorer's mean fell by more than the tolerance; a failed case counts as 0. It also
     * fails when nothing can be concluded: a version has no scored case, or has one that neither was scored nor failed.
     */
    public void assertNoWorse(double tolerance) {
        if (!(tolerance >= 0 && tolerance < 1)) {
            throw new IllegalArgumentException("The tolerance must be at least 0 and under 1, not " + tolerance);
        }
        List<String> faults = new ArrayList<>();
        for (Report report : List.of(baseline, candidate)) {
            long scored = report.count(CaseResult.Outcome.SCORED);
            long open = report.results().size() - scored - report.count(CaseResult.Outcome.FAILED);
            if (open > 0) {
                faults.add("\"" + report.version() + "\" has " + open + " undecided case(s).");
            } else if (scored == 0) {
                faults.add("\"" + report.version() + "\" failed on every case.");
            }
        }
        for (String scorer : baseline.scorers()) {
            if (baseline.mean(scorer) - candidate.mean(scorer) > tolerance + ROUNDING) {
                faults.add("\"" + scorer + "\" fell from " + Tables.number(baseline.mean(scorer)) + " to "
                        + Tables.number(candidate.mean(scorer)) + ".");
            }
        }
        if (!faults.isEmpty()) {
            throw new AssertionError(String.join("\n", faults) + "\n\n" + table());
        }
    }
}
