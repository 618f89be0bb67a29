package dev.agentharness.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** What a step was called with, and whether that is what it was recorded with. */
record Arguments(@Nullable Object value, byte @Nullable [] json) {
    static final Arguments NONE = new Arguments(null, null);
    private static final int MAX_SHOWN = 500;

    static Arguments of(@Nullable Object value, Limits limits) {
        return value == null
                ? NONE
                : new Arguments(value, limits.encode("A step's arguments", JsonType.of(Object.class), value));
    }

    boolean match(byte @Nullable [] recorded) {
        if (value == null || json == null || recorded == null) {
            return json == null && recorded == null;
        }
        return same(
                JsonType.of(
                        value instanceof Set
                                ? Set.class
                                : value instanceof List
                                        ? List.class
                                        : value instanceof Map ? Map.class : value.getClass()),
                value,
                json,
                recorded);
    }

    /** Compares after decoding too, so that key order, set order and fields added to or removed from the type do not count. */
    static <T> boolean same(JsonType<T> type, @Nullable Object value, byte[] json, byte[] recorded) {
        if (Arrays.equals(json, recorded)) {
            return true;
        }
        if (Json.mapper().readTree(json).equals(Json.mapper().readTree(recorded))) {
            return true;
        }
        // As state, a collection that was added to the type is empty rather than null.
        return decodesAlike(type, value, json, recorded) || decodesAlike(type.asState(), value, json, recorded);
    }

    private static <T> boolean decodesAlike(JsonType<T> type, @Nullable Object value, byte[] json, byte[] recorded) {
        try {
            T decoded = type.decode(recorded);
            return Json.tree(decoded).equals(Json.mapper().readTree(json))
                    || type.toTree(decoded).equals(Json.mapper().readTree(json))
                    || (isPlainData(value) && Objects.equals(decoded, value));
        } catch (HarnessException | JacksonException otherType) {
            return false;
        }
    }

    /** Other classes may define equality by an id alone, which would let a changed amount through. */
    private static boolean isPlainData(@Nullable Object value) {
        return value instanceof Record || value instanceof Set;
    }

    static String describe(String label, byte @Nullable [] json) {
        String text = json == null ? "" : new String(json, UTF_8);
        return label + "(" + (text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text) + ")";
    }
}
