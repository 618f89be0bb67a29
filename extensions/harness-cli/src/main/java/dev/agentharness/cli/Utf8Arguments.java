package dev.agentharness.cli;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Under the C locale, as in most containers, the JVM replaces every non-ASCII byte of an argument. Linux still has them. */
final class Utf8Arguments {
    private static final String LOST = "\uFFFD";

    private Utf8Arguments() {}

    static String[] restore(String[] given) throws IOException {
        if (Stream.of(given).noneMatch(argument -> argument.contains(LOST))) {
            return given;
        }
        Path source = Path.of("/proc/self/cmdline");
        String[] raw = Files.exists(source)
                ? Files.readString(source, StandardCharsets.ISO_8859_1).split("\0", -1)
                : new String[0];
        // The text ends with a separator, and the program's own arguments come last.
        int first = raw.length - 1 - given.length;
        String[] restored = new String[given.length];
        for (int i = 0; i < given.length; i++) {
            if (first < 0 || !ascii(raw[first + i]).equals(ascii(given[i]))) {
                throw new CommandException("An argument cannot be read in this locale. Set LC_ALL=C.UTF-8.");
            }
            restored[i] = Values.utf8("An argument", raw[first + i].getBytes(StandardCharsets.ISO_8859_1));
        }
        return restored;
    }

    private static String ascii(String text) {
        return text.replaceAll("\\P{ASCII}", "");
    }
}
