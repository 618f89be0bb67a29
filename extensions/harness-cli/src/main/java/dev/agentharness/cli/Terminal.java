package dev.agentharness.cli;

import dev.agentharness.config.DefinitionException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The standard streams. Everything printed passes through here, so no stored text can steer a terminal. */
record Terminal(InputStream in, PrintStream out, PrintStream err) {
    /** Controls, overrides of the writing direction, and halves of surrogate pairs. */
    private static final Pattern UNSAFE =
            Pattern.compile("[\\p{Cc}\\p{Cs}\\x{2028}-\\x{202E}\\x{2066}-\\x{2069}&&[^\\n\\t]]");

    /** In the form of JSON's escapes, so that JSON keeps its meaning. */
    static String safe(String text) {
        return UNSAFE.matcher(text)
                .replaceAll(
                        match -> String.format("\\\\u%04x", (int) match.group().charAt(0)));
    }

    /** Text that keeps its lines, on standard output. */
    void text(String text) {
        out.println(safe(text.replace("\r\n", "\n")));
    }

    void line(String line) {
        out.println(oneLine(line));
    }

    void json(JsonNode value) {
        text(value.toPrettyString());
    }

    /** One line on standard error. */
    void note(String line) {
        err.println(oneLine(line));
    }

    void table(List<List<String>> rows) {
        List<List<String>> cells = rows.stream()
                .map(row -> row.stream().map(Terminal::oneLine).toList())
                .toList();
        int[] widths = new int[cells.stream().mapToInt(List::size).max().orElse(0)];
        cells.forEach(row -> IntStream.range(0, row.size())
                .forEach(i -> widths[i] = Math.max(widths[i], row.get(i).length())));
        cells.forEach(row -> out.println(IntStream.range(0, row.size())
                .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
                .collect(Collectors.joining("  "))
                .stripTrailing()));
    }

    /** Runs a command, and turns whatever it throws into a line and an exit code. */
    int reporting(Callable<Integer> command) {
        try {
            int code = command.call();
            if (out.checkError()) {
                throw new CommandException("Standard output could not be written.");
            }
            return code;
        } catch (Exception | Error e) {
            return fail(e);
        }
    }

    int fail(Throwable thrown) {
        if (thrown instanceof DefinitionException definition) {
            definition.mistakes().forEach(this::note);
        } else {
            note("harness: " + cause(thrown));
        }
        return Exit.FAILED;
    }

    private static String cause(Throwable thrown) {
        if (thrown instanceof UncheckedIOException wrapper
                && wrapper.getCause() != null
                && wrapper.getCause().toString().equals(wrapper.getMessage())) {
            return cause(wrapper.getCause());
        }
        if (thrown instanceof FileSystemException file && file.getReason() == null) {
            // Its type is all that it says: NoSuchFileException becomes "no such file".
            String type = file.getClass().getSimpleName().replace("Exception", "");
            return file.getFile() + ":" + type.replaceAll("[A-Z]", " $0").toLowerCase(Locale.ROOT);
        }
        return thrown.getMessage() == null || thrown instanceof Error ? thrown.toString() : thrown.getMessage();
    }

    private static String oneLine(String text) {
        return safe(text.replaceAll("\\r?\\n|\\t", " "));
    }
}
