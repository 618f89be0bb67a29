package dev.agentharness.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** What a step was called with, and whether that is what it was recorded with. */
record Arguments(@Nullable Object value, byte @Nullable [] json) {
    static final Arguments NONE = new Arguments(null, null);
    private static final int MAX_SHOWN = 500;

    static Arguments of(@Nullable Object value, Limits limits) {
        return value == null
                ? NONE
                : new Arguments(
                        value,
                        limits.encode(
                                "A step's arguments",
                                value instanceof JsonNode ? JsonType.of(Object.class) : JsonType.undeclared(),
                                value));
    }

    boolean match(byte @Nullable [] recorded) {
        if (json == null || recorded == null) {
            return json == null && recorded == null;
        }
        return same(value, json, recorded);
    }

    /** Key order, set order, and fields that were added to or removed from a class do not count. */
    static boolean same(@Nullable Object value, byte[] json, byte[] recorded) {
        return Arrays.equals(json, recorded)
                || alike(value, Json.mapper().readTree(json), Json.mapper().readTree(recorded));
    }

    /** {@code now} is the JSON of {@code live}, which is null where it is not known what was written. */
    private static boolean alike(@Nullable Object live, JsonNode now, JsonNode then) {
        if (live instanceof Optional<?> optional) {
            return alike(optional.orElse(null), now, then);
        }
        if (now.equals(then)
                || live == null
                || live instanceof JsonNode
                || !now.isContainer()
                || now.getNodeType() != then.getNodeType()) {
            return now.equals(then);
        }
        if (live instanceof Map<?, ?> map) {
            Iterator<?> values = map.values().iterator();
            return now.size() == then.size()
                    && now.size() == map.size()
                    && now.propertyStream()
                            .allMatch(entry -> alike(values.next(), entry.getValue(), then.path(entry.getKey())));
        }
        return now.isArray()
                ? live instanceof Collection<?> items && itemsAlike(items, now, then)
                : fieldsAlike(live, now, then);
    }

    private static boolean itemsAlike(Collection<?> items, JsonNode now, JsonNode then) {
        if (now.size() != then.size() || now.size() != items.size()) {
            return false;
        }
        Deque<JsonNode> unmatched = new ArrayDeque<>(then.values());
        Iterator<JsonNode> written = now.iterator();
        for (Object item : items) {
            JsonNode json = written.next();
            JsonNode twin = unmatched.stream()
                    .limit(items instanceof Set ? unmatched.size() : 1)
                    .filter(candidate -> alike(item, json, candidate))
                    .findFirst()
                    .orElse(null);
            if (twin == null) {
                return false;
            }
            unmatched.remove(twin);
        }
        return true;
    }

    private static boolean fieldsAlike(Object live, JsonNode now, JsonNode then) {
        Map<String, @Nullable Object> fields = fieldsOf(live);
        // A field that the class still has was left out for being empty. One that it has lost does not count.
        boolean dropped = then.propertyStream()
                .anyMatch(
                        old -> !now.has(old.getKey()) && fields.containsKey(old.getKey()) && !isBlank(old.getValue()));
        return !dropped
                && now.propertyStream().allMatch(field -> {
                    JsonNode old = then.path(field.getKey());
                    if (old.isMissingNode()) {
                        return isBlank(field.getValue())
                                || field.getValue().equals(defaultsOf(live).path(field.getKey()));
                    }
                    return (old.isNull()
                                    && field.getValue().isContainer()
                                    && field.getValue().isEmpty())
                            || alike(fields.get(field.getKey()), field.getValue(), old);
                });
    }

    private static Map<String, @Nullable Object> fieldsOf(Object live) {
        Map<String, @Nullable Object> fields = new HashMap<>();
        for (Class<?> type = live.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                JsonProperty renamed = field.getAnnotation(JsonProperty.class);
                try {
                    fields.putIfAbsent(
                            renamed == null || renamed.value().isEmpty() ? field.getName() : renamed.value(),
                            field.trySetAccessible() ? field.get(live) : null);
                } catch (IllegalAccessException e) {
                    throw new IllegalStateException(e);
                }
            }
        }
        return fields;
    }

    /** What the class's fields hold when nothing sets them. */
    private static JsonNode defaultsOf(Object live) {
        try {
            return Json.tree(JsonType.of(live.getClass()).asState().fromTree(Json.object()));
        } catch (HarnessException | JacksonException none) {
            return Json.object();
        }
    }

    private static boolean isBlank(JsonNode value) {
        return List.of("null", "0", "0.0", "false", "[]", "{}").contains(value.toString());
    }

    static String describe(String label, byte @Nullable [] json) {
        String text = json == null ? "" : new String(json, UTF_8);
        return label + "(" + (text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text) + ")";
    }
}
