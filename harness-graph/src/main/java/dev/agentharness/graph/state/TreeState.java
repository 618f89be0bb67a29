package dev.agentharness.graph.state;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonPatch;
import dev.agentharness.core.json.JsonType;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Any value, kept as JSON. Unless the value is immutable, handing it out and comparing it take time in its size. */
final class TreeState<T> implements State<T> {
    private final JsonType<T> type;
    private final JsonNode tree;
    private final @Nullable T shared;
    private final boolean shareable;

    private TreeState(JsonType<T> type, JsonNode tree) {
        this.type = type;
        T value = type.fromTree(tree);
        // A primitive reads null as zero, and whoever looks at the tree must see the same.
        this.tree = tree.isNull() && type.javaType().isPrimitive() ? type.toTree(value) : tree;
        this.shareable = Freezer.isImmutable(value);
        this.shared = shareable ? value : null;
    }

    static <T> TreeState<T> of(JsonType<T> type, JsonNode tree) {
        return new TreeState<>(type, tree.isNull() ? emptyOrNull(type.javaType()) : tree);
    }

    private static JsonNode emptyOrNull(JavaType type) {
        return type.isMapLikeType()
                ? Json.object()
                : type.isCollectionLikeType()
                        ? JsonNodeFactory.instance.arrayNode()
                        : JsonNodeFactory.instance.nullNode();
    }

    @Override
    @SuppressWarnings("NullAway") // A field may be null.
    public T value() {
        return shareable ? shared : type.fromTree(tree);
    }

    @Override
    public @Nullable JsonNode diff(T next) {
        if (shareable && next == shared) {
            return null;
        }
        JsonNode after = next == null ? emptyOrNull(type.javaType()) : type.toTree(next);
        boolean unordered = hasNoOrder(next);
        if (unordered && tree.isArray() && after.isArray() && sorted(tree).equals(sorted(after))) {
            return null;
        }
        return JsonPatch.diff(tree, after, !unordered);
    }

    /** The order of such a map or set may differ in the next process, which is no change. */
    private static boolean hasNoOrder(@Nullable Object value) {
        return (value instanceof Map || value instanceof Set)
                && !(value instanceof LinkedHashMap || value instanceof SortedMap)
                && !(value instanceof LinkedHashSet || value instanceof SortedSet)
                && !value.getClass().getName().contains("Unmodifiable");
    }

    private static List<String> sorted(JsonNode items) {
        return items.valueStream().map(JsonNode::toString).sorted().toList();
    }

    @Override
    public State<T> apply(JsonNode patch) {
        return of(type, JsonPatch.apply(tree.deepCopy(), patch.deepCopy()));
    }

    @Override
    public JsonNode toJson() {
        return tree;
    }

    @Override
    public long bytes() {
        return State.bytesOf(tree);
    }
}
