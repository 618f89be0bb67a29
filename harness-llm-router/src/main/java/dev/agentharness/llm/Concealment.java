package dev.agentharness.llm;

import java.net.URL;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Replaces configured values in a message. Of a URL it also replaces the parts, which HTTP clients quote by themselves. */
final class Concealment {
    private static final Pattern URL =
            Pattern.compile("(?i)(https?://(?:[^/]*@)?((\\[[^]]*]|[^:/?]+)[^/?]*)([^?]*?))/*(?:\\?.*)?");

    /** Longest first, so that a whole value goes before its parts. */
    private final Map<String, String> shownAs =
            new TreeMap<>(Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder()));

    Concealment(Map<String, String> values) {
        values.forEach((value, label) -> {
            shownAs.put(value, label);
            Matcher url = URL.matcher(value);
            for (int part = 1; url.matches() && part <= url.groupCount(); part++) {
                shownAs.putIfAbsent(url.group(part), label);
            }
        });
        shownAs.remove("");
    }

    boolean isEmpty() {
        return shownAs.isEmpty();
    }

    String apply(String text) {
        // A short value counts only as a word of its own, or "1" would be taken out of every number.
        return isEmpty()
                ? text
                : Pattern.compile(shownAs.keySet().stream()
                                .map(value -> value.length() < 4
                                        ? "(?<!\\w)" + Pattern.quote(value) + "(?!\\w)"
                                        : Pattern.quote(value))
                                .collect(Collectors.joining("|")))
                        .matcher(text)
                        .replaceAll(match -> Matcher.quoteReplacement(shownAs.getOrDefault(match.group(), "***")));
    }
}
