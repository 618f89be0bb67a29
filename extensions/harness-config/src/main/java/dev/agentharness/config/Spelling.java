package dev.agentharness.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Says what a wrong name may have meant. */
final class Spelling {
    private static final int LONGEST_COMPARED = 64;
    private static final int MOST_LISTED = 25;

    private Spelling() {}

    static String unknown(String kind, String name, Collection<String> valid) {
        String advice = valid.stream()
                .min(Comparator.comparingInt(each -> distance(fold(name), fold(each))))
                .map(nearest -> "the nearest is \"" + nearest + "\""
                        + (valid.size() > 1 && valid.size() <= MOST_LISTED ? ", of " + valid : ""))
                .orElse("there are none");
        return "unknown " + kind + " \"" + name + "\"; " + advice;
    }

    private static String fold(String name) {
        return name.substring(0, Math.min(name.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
    }

    /** Insertions and deletions alone, so that a name is near to one that holds it, as "key" is to "apiKey". */
    private static int distance(String a, String b) {
        int[][] shared = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i < a.length(); i++) {
            for (int j = 0; j < b.length(); j++) {
                shared[i + 1][j + 1] =
                        a.charAt(i) == b.charAt(j) ? shared[i][j] + 1 : Math.max(shared[i][j + 1], shared[i + 1][j]);
            }
        }
        return a.length() + b.length() - 3 * shared[a.length()][b.length()];
    }
}
