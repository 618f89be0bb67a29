package dev.agentharness.core.stats;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What stored runs add up to over a period. Each list has the most failures first. */
public record Figures(List<Figure> all) {
    public static final String SKILL = "skill";
    public static final String MODEL = "model";
    public static final String FLOW = "flow";
    public static final String CHECK = "check";
    public static final String REPLAN = "replan";
    public static final String FAILURE = "failure";

    public Figures {
        all = all.stream()
                .sorted(Comparator.comparingLong(Figure::failures)
                        .reversed()
                        .thenComparing(Figure::kind)
                        .thenComparing(Figure::name))
                .toList();
    }

    /** A call counts once, whatever its retries. A refusal is a failure. */
    public List<Figure> skills() {
        return of(SKILL);
    }

    /** Each attempt that a router gave up on is a failure of that model. */
    public List<Figure> models() {
        return of(MODEL);
    }

    /** Runs that completed or failed. Tokens and cost include those of unfinished runs. */
    public List<Figure> flows() {
        return of(FLOW);
    }

    /** PDCA's checks and their scores, by the skill whose result was checked. */
    public List<Figure> checks() {
        return of(CHECK);
    }

    /** Failures that began in a flow or a node, by code. */
    public List<Figure> failures() {
        return of(FAILURE);
    }

    public long stalls() {
        return failures().stream()
                .filter(failure -> failure.name().equals("STALLED"))
                .mapToLong(Figure::count)
                .sum();
    }

    public long replans() {
        return of(REPLAN).stream().mapToLong(Figure::count).sum();
    }

    public Optional<Figure> mostFailedSkill() {
        return skills().stream().findFirst().filter(skill -> skill.failures() > 0);
    }

    public List<Figure> of(String kind) {
        return all.stream().filter(figure -> figure.kind().equals(kind)).toList();
    }
}
