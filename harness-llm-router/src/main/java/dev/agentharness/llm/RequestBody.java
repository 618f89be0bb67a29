package dev.agentharness.llm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Puts a request together from a small tree and from pieces that were encoded earlier. */
final class RequestBody {
    private static final byte[] COMMA = {','};

    final ObjectNode fields = Json.object();
    private final Map<String, List<byte[]>> arrays = new LinkedHashMap<>();

    static byte[] bytes(JsonNode node) {
        return JsonType.of(JsonNode.class).encode(node);
    }

    /** Several array items as one piece. */
    static byte[] items(ArrayNode nodes) {
        byte[] array = bytes(nodes);
        return Arrays.copyOfRange(array, 1, array.length - 1);
    }

    static byte[] concat(List<byte[]> pieces) {
        int size = 0;
        for (byte[] piece : pieces) {
            size += piece.length;
        }
        ByteBuffer all = ByteBuffer.allocate(size);
        pieces.forEach(all::put);
        return all.array();
    }

    /** Adds a piece, unless it is empty, to a list of array items. */
    static void addItem(List<byte[]> items, byte[] piece) {
        if (piece.length > 0) {
            if (!items.isEmpty()) {
                items.add(COMMA);
            }
            items.add(piece);
        }
    }

    void add(String array, byte[] piece) {
        addItem(arrays.computeIfAbsent(array, name -> new ArrayList<>()), piece);
    }

    void putIfSet(String field, @Nullable Object value) {
        if (value != null && !(value instanceof List<?> list && list.isEmpty())) {
            fields.set(field, Json.mapper().valueToTree(value));
        }
    }

    /** {@code extra} replaces fields of the same name, except that the items of an array, such as tools, are added. */
    byte[] toBytes(ObjectNode extra) {
        extra.forEachEntry((name, value) -> {
            if (arrays.containsKey(name) && value instanceof ArrayNode more) {
                add(name, items(more));
            } else {
                arrays.remove(name);
                fields.set(name, value);
            }
        });
        byte[] head = bytes(fields);
        List<byte[]> pieces = new ArrayList<>();
        pieces.add(Arrays.copyOf(head, head.length - 1));
        arrays.forEach((name, items) -> {
            pieces.add((",\"" + name + "\":[").getBytes(UTF_8));
            pieces.addAll(items);
            pieces.add(new byte[] {']'});
        });
        pieces.add(new byte[] {'}'});
        return concat(pieces);
    }
}
