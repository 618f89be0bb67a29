package dev.agentharness.core.json;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The difference between two JSON values, as it is stored: {@code {"set": value}}, {@code {"add": [items]}} to append,
 * or {@code {"fields": {name: patch}, "remove": [names], "order": [names]}} with any of those three.
 */
public final class JsonPatch {
    public static final String SET = "set";
    public static final String ADD = "add";
    public static final String FIELDS = "fields";
    public static final String REMOVE = "remove";
    private static final String ORDER = "order";

    private JsonPatch() {}

    /**
     * The patch from one value to the other, or null if they are the same.
     *
     * @param keyOrderMatters false if {@code after} comes from a map with no order of its own
     */
    public static @Nullable ObjectNode diff(JsonNode before, JsonNode after, boolean keyOrderMatters) {
        if (before.isObject() && after.isObject()) {
            return diffObjects(before, after, keyOrderMatters);
        }
        if (before.isArray() && after.isArray() && startsWith(after, before)) {
            return after.size() == before.size()
                    ? null
                    : add(after.valueStream().skip(before.size()).toList());
        }
        // As text too, because 1.0 and 1.00 are equal nodes but different decimals.
        return before.isValueNode() && before.equals(after) && before.asString().equals(after.asString())
                ? null
                : set(after);
    }

    public static ObjectNode set(JsonNode value) {
        return Json.object().set(SET, value);
    }

    public static ObjectNode add(List<JsonNode> items) {
        ObjectNode patch = Json.object();
        patch.putArray(ADD).addAll(items);
        return patch;
    }

    /** Applies a patch, or nothing if it is a missing node. {@code target} is changed, and may share nodes with it. */
    public static JsonNode apply(JsonNode target, JsonNode patch) {
        if (patch.isMissingNode() || patch.has(SET)) {
            return patch.isMissingNode() ? target : patch.get(SET);
        }
        if (patch.has(ADD)) {
            return (target instanceof ArrayNode items ? items : JsonNodeFactory.instance.arrayNode())
                    .addAll((ArrayNode) patch.get(ADD));
        }
        ObjectNode object = target instanceof ObjectNode fields ? fields : Json.object();
        patch.path(REMOVE).forEach(name -> object.remove(name.asString()));
        patch.path(FIELDS).forEachEntry((name, change) -> object.set(name, apply(object.path(name), change)));
        for (JsonNode name : patch.path(ORDER)) {
            JsonNode moved = object.remove(name.asString());
            if (moved != null) {
                object.set(name.asString(), moved);
            }
        }
        return object;
    }

    private static boolean startsWith(JsonNode array, JsonNode prefix) {
        return array.size() >= prefix.size()
                && IntStream.range(0, prefix.size()).allMatch(i -> diff(prefix.get(i), array.get(i), true) == null);
    }

    private static @Nullable ObjectNode diffObjects(JsonNode before, JsonNode after, boolean keyOrderMatters) {
        ObjectNode patch = Json.object();
        Set<String> order = new LinkedHashSet<>();
        for (String name : before.propertyNames()) {
            if (after.has(name)) {
                order.add(name);
            } else {
                patch.withArrayProperty(REMOVE).add(name);
            }
        }
        after.forEachEntry((name, value) -> {
            order.add(name);
            ObjectNode change = diff(before.path(name), value, true);
            if (change != null) {
                patch.withObjectProperty(FIELDS).set(name, change);
            }
        });
        if (keyOrderMatters && !List.copyOf(order).equals(List.copyOf(after.propertyNames()))) {
            after.propertyNames().forEach(patch.putArray(ORDER)::add);
        }
        return patch.isEmpty() ? null : patch;
    }
}
