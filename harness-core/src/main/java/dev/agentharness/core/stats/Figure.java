package dev.agentharness.core.stats;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Totals for one skill, model, flow or other thing that is counted.
 *
 * @param nanoCost the cost of the calls whose price is known, in billionths of the price table's unit
 */
public record Figure(
        String kind,
        String name,
        long count,
        long failures,
        long totalMillis,
        long maxMillis,
        long tokens,
        long nanoCost,
        long unpricedCalls,
        double totalScore) {

    public static Figure of(Mark mark) {
        return new Figure(mark.kind(), mark.name(), 1, mark.failed() ? 1 : 0, 0, 0, 0, 0, 0, mark.score());
    }

    /** From 0 to 1; 1 if nothing has ended. */
    public double successRate() {
        // A flow as a skill may begin before the period and fail within it.
        return failures == 0 ? 1 : 1 - (double) failures / Math.max(count, failures);
    }

    /** Waiting is left out. */
    public Duration meanLatency() {
        return Duration.ofNanos(totalMillis * 1_000_000 / Math.max(1, count));
    }

    public double meanScore() {
        return totalScore / Math.max(1, count);
    }

    /** Empty if the cost of any call is unknown. */
    public Optional<BigDecimal> cost() {
        return unpricedCalls == 0
                ? Optional.of(BigDecimal.valueOf(nanoCost, 9).stripTrailingZeros())
                : Optional.empty();
    }

    /** Kind and name together, by which figures are added up. */
    public List<String> key() {
        return List.of(kind, name);
    }

    public Figure plus(Figure other) {
        return new Figure(
                kind,
                name,
                count + other.count,
                failures + other.failures,
                totalMillis + other.totalMillis,
                Math.max(maxMillis, other.maxMillis),
                tokens + other.tokens,
                nanoCost + other.nanoCost,
                unpricedCalls + other.unpricedCalls,
                totalScore + other.totalScore);
    }

    /** The figures added up by kind and name. */
    public static List<Figure> totals(Stream<Figure> figures) {
        return List.copyOf(figures.collect(Collectors.toMap(Figure::key, figure -> figure, Figure::plus))
                .values());
    }
}
