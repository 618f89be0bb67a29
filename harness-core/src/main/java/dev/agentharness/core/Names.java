package dev.agentharness.core;

/** Rules for the text that is stored outside payloads, where every database must be able to index it. */
final class Names {
    private static final int MAX_LENGTH = 255;

    private Names() {}

    static String check(String what, String name) {
        boolean valid = !name.isBlank() && name.length() <= MAX_LENGTH;
        for (int i = 0; valid && i < name.length(); i++) {
            valid = isStorable(name, i);
        }
        if (!valid) {
            throw new IllegalArgumentException(what + " must have 1 to " + MAX_LENGTH
                    + " characters and no control characters: \"" + label(name) + "\"");
        }
        return name;
    }

    /** A step's name as one part of a path. Different names give different parts. */
    static String segment(String name) {
        if (name.isEmpty() || name.length() > MAX_LENGTH) {
            throw new IllegalArgumentException(
                    "A step name must have 1 to " + MAX_LENGTH + " characters: \"" + label(name) + "\"");
        }
        return escape(name, true);
    }

    static String branch(int index) {
        return "[" + index + "]";
    }

    static boolean isBranch(String segment) {
        return segment.startsWith("[");
    }

    static String label(String text) {
        return escape(text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH) : text, false);
    }

    private static String escape(String text, boolean inPath) {
        StringBuilder escaped = null;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (!isStorable(text, i) || (inPath && (c == '/' || c == '%' || c == '['))) {
                escaped = escaped == null ? new StringBuilder().append(text, 0, i) : escaped;
                escaped.append(String.format(c < 0x100 ? "%%%02X" : "%%u%04X", (int) c));
            } else if (escaped != null) {
                escaped.append(c);
            }
        }
        return escaped == null ? text : escaped.toString();
    }

    private static boolean isStorable(String text, int at) {
        char c = text.charAt(at);
        if (Character.isHighSurrogate(c)) {
            return at + 1 < text.length() && Character.isLowSurrogate(text.charAt(at + 1));
        }
        return Character.isLowSurrogate(c)
                ? at > 0 && Character.isHighSurrogate(text.charAt(at - 1))
                : !Character.isISOControl(c);
    }
}
