package dev.agentharness.graph.state;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.JsonPatch;
import dev.agentharness.core.json.JsonType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** A list of frozen items. Unchanged items are recognised by identity, so an append encodes the new ones alone. */
final class ListState implements State<Object> {
    private final JsonType<Object> listType;
    private final JsonType<Object> itemType;
    private final List<@Nullable Object> items;
    private final long bytes;

    private ListState(JsonType<Object> listType, JsonType<Object> itemType, List<@Nullable Object> items, long bytes) {
        this.listType = listType;
        this.itemType = itemType;
        this.items = items;
        this.bytes = bytes;
    }

    static ListState empty(JsonType<Object> listType, JsonType<Object> itemType) {
        return new ListState(listType, itemType, new ArrayList<>(), 2);
    }

    @Override
    public Object value() {
        return new ArrayList<>(items);
    }

    @Override
    public @Nullable JsonNode diff(@Nullable Object next) {
        Object[] now = next == null ? new Object[0] : ((Collection<?>) next).toArray();
        int kept = 0;
        while (kept < items.size() && kept < now.length && same(items.get(kept), now[kept])) {
            kept++;
        }
        if (kept < items.size()) {
            return JsonPatch.set(JsonNodeFactory.instance.arrayNode().addAll(trees(now, 0)));
        }
        return kept == now.length ? null : JsonPatch.add(trees(now, kept));
    }

    /** Not by equals(), which a class may define over less than what is stored. */
    private boolean same(@Nullable Object before, @Nullable Object now) {
        return before == now || Arrays.equals(itemType.encode(before), itemType.encode(now));
    }

    private List<JsonNode> trees(Object[] values, int from) {
        List<JsonNode> trees = new ArrayList<>(values.length - from);
        for (int i = from; i < values.length; i++) {
            trees.add(itemType.toTree(values[i]));
        }
        return trees;
    }

    @Override
    public State<Object> apply(JsonNode patch) {
        if (patch.has(JsonPatch.ADD)) {
            return append(patch.get(JsonPatch.ADD));
        }
        JsonNode replacement = patch.path(JsonPatch.SET);
        if (!replacement.isArray() && !replacement.isNull()) {
            throw new HarnessException("UNSUPPORTED_TYPE", "a list was expected, not " + replacement.getNodeType());
        }
        return empty(listType, itemType).append(replacement);
    }

    private State<Object> append(JsonNode added) {
        ArrayList<@Nullable Object> longer = new ArrayList<>(items.size() + added.size());
        longer.addAll(items);
        for (JsonNode tree : added) {
            Object item = Freezer.freeze(itemType.fromTree(tree), itemType.javaType());
            if (item == Freezer.MUTABLE) {
                return TreeState.of(listType, ((ArrayNode) toJson()).addAll((ArrayNode) added));
            }
            longer.add(item);
        }
        return new ListState(listType, itemType, longer, bytes + State.bytesOf(added));
    }

    @Override
    public JsonNode toJson() {
        return JsonNodeFactory.instance.arrayNode().addAll(trees(items.toArray(), 0));
    }

    @Override
    public long bytes() {
        return bytes;
    }
}
