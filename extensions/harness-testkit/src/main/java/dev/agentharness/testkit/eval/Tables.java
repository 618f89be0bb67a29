package dev.agentharness.testkit.eval;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reports as aligned plain text. */
final class Tables {
    private static final int WIDEST_CELL = 160;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]+");

    private Tables() {}

    static String summary(List<Report> reports) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(row("", reports, Report::version));
        reports.get(0)
                .scorers()
                .forEach(scorer -> rows.add(row("mean " + scorer, reports, report -> number(report.mean(scorer)))));
        for (CaseResult.Outcome outcome : CaseResult.Outcome.values()) {
            if (reports.stream().anyMatch(report -> report.count(outcome) > 0)) {
                rows.add(row(outcome.name(), reports, report -> report.count(outcome)));
            }
        }
        rows.add(row("tokens", reports, report -> report.spend().tokens()));
        rows.add(row(
                "cost",
                reports,
                report -> report.spend().cost().map(BigDecimal::toPlainString).orElse("unknown")));
        return render(rows);
    }

    static String drops(Report baseline, Report candidate) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("worse case", "scorer", baseline.version(), candidate.version(), "reason"));
        for (int i = 0; i < baseline.results().size(); i++) {
            CaseResult before = baseline.results().get(i);
            CaseResult after = candidate.results().get(i);
            for (String scorer : baseline.scorers()) {
                if (after.value(scorer) < before.value(scorer)) {
                    Score score = after.scores().get(scorer);
                    rows.add(List.of(
                            after.example().id(),
                            scorer,
                            number(before.value(scorer)),
                            number(after.value(scorer)),
                            score == null ? after.outcome().name() : score.reason()));
                }
            }
        }
        return section(rows);
    }

    static String problems(List<Report> reports) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("unscored case", "version", "outcome", "problem"));
        reports.forEach(report -> report.results().stream()
                .filter(result -> result.outcome() != CaseResult.Outcome.SCORED)
                .forEach(result -> rows.add(List.of(
                        result.example().id(),
                        report.version(),
                        result.outcome().name(),
                        result.problem()))));
        return section(rows);
    }

    static String number(double value) {
        return String.format(Locale.ROOT, "%.3f", value);
    }

    private static List<String> row(String title, List<Report> reports, Function<Report, Object> cell) {
        return Stream.concat(Stream.of(title), reports.stream().map(cell).map(String::valueOf))
                .toList();
    }

    private static String section(List<List<String>> rows) {
        return rows.size() == 1 ? "" : "\n" + render(rows);
    }

    private static String render(List<List<String>> raw) {
        List<List<String>> rows =
                raw.stream().map(row -> row.stream().map(Tables::cell).toList()).toList();
        String format = IntStream.range(0, rows.get(0).size())
                .map(column ->
                        rows.stream().mapToInt(row -> row.get(column).length()).reduce(1, Math::max))
                .mapToObj(width -> " %-" + width + "s ")
                .collect(Collectors.joining("|", "|", "|\n"));
        return rows.stream().map(row -> String.format(format, row.toArray())).collect(Collectors.joining());
    }

    /** A model's or a data set's text must not start a row, a cell or a terminal's escape sequence. */
    private static String cell(String text) {
        String line = UNPRINTABLE.matcher(text).replaceAll(" ").replace("|", "\\|");
        return line.codePointCount(0, line.length()) <= WIDEST_CELL
                ? line
                : line.substring(0, line.offsetByCodePoints(0, WIDEST_CELL)) + "...";
    }
}
