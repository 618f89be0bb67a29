package dev.agentharness.graph.state;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonPatch;
import dev.agentharness.core.json.JsonType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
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
        boolean unordered = next instanceof Map
                && !(next instanceof LinkedHashMap || next instanceof SortedMap)
                && !next.getClass().getName().contains("Unmodifiable");
        return JsonPatch.diff(tree, next == null ? emptyOrNull(type.javaType()) : type.toTree(next), !unordered);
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
