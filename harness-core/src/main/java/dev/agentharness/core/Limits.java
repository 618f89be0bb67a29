package dev.agentharness.core;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.JsonType;
import org.jspecify.annotations.Nullable;

/**
 * The largest things that a runtime accepts.
 *
 * @param maxValueBytes the JSON of an input, an argument, a result or an answer
 * @param maxDepth the nesting of that JSON, and of flows and scopes; at most 400
 */
public record Limits(int maxValueBytes, int maxDepth) {
    private static final Limits DEFAULTS = new Limits(16 << 20, 100);

    public Limits {
        if (maxValueBytes < 1 || maxDepth < 1 || maxDepth > 400) {
            throw new IllegalArgumentException("maxValueBytes must be positive, and maxDepth from 1 to 400");
        }
    }

    /** 16 MiB, nested at most 100 deep. */
    public static Limits defaults() {
        return DEFAULTS;
    }

    /** Refuses a size over {@link #maxValueBytes}; {@code what} starts the message. */
    public void checkSize(String what, long bytes) {
        if (bytes > maxValueBytes) {
            throw new HarnessException(
                    "LIMIT_EXCEEDED",
                    what + " is over the limit of " + maxValueBytes + " bytes (Limits.maxValueBytes).");
        }
    }

    void checkDepth(String what, int depth) {
        if (depth > maxDepth) {
            throw new HarnessException(
                    "LIMIT_EXCEEDED", what + " is nested over " + maxDepth + " deep (Limits.maxDepth).");
        }
    }

    <T> byte[] encode(String what, JsonType<T> type, @Nullable T value) {
        if (value instanceof CharSequence text) {
            checkSize(what, text.length());
        }
        byte[] json = type.encode(value);
        checkSize(what, json.length);
        if (json[0] != '"' && openers(json) > maxDepth) {
            checkDepth(what, depth(json));
        }
        return json;
    }

    /** Counts braces and brackets, also inside strings, in a loop that is much quicker than following the syntax. */
    private static int openers(byte[] json) {
        int count = 0;
        for (byte each : json) {
            count += ((((each | 0x20) & 0xff) ^ '{') - 1) >>> 31;
        }
        return count;
    }

    private static int depth(byte[] json) {
        int deepest = 0;
        for (int i = 0, depth = 0; i < json.length; i++) {
            switch (json[i]) {
                case '{', '[' -> deepest = Math.max(deepest, ++depth);
                case '}', ']' -> depth--;
                case '"' -> i = closingQuote(json, i + 1);
                default -> {}
            }
        }
        return deepest;
    }

    private static int closingQuote(byte[] json, int from) {
        int at = from;
        while (at < json.length && json[at] != '"') {
            at += json[at] == '\\' ? 2 : 1;
        }
        return at;
    }
}
