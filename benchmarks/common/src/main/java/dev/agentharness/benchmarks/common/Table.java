package dev.agentharness.benchmarks.common;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints Markdown tables. */
public final class Table {
    private Table() {}

    public static void head(String... titles) {
        System.out.println("\n| " + String.join(" | ", titles) + " |\n|" + "---|".repeat(titles.length));
    }

    public static void row(Object... cells) {
        System.out.println(Stream.of(cells)
                .map(cell -> cell instanceof Double real ? String.format(Locale.ROOT, "%.2f", real) : cell.toString())
                .collect(Collectors.joining(" | ", "| ", " |")));
    }
}
