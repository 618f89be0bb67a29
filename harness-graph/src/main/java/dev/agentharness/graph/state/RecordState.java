package dev.agentharness.graph.state;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonPatch;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.json.Lazy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A record, component by component, so that a node pays for what it changed. */
final class RecordState<S> implements State<S> {
    private final RecordShape shape;
    private final List<State<Object>> fields;

    private RecordState(RecordShape shape, List<State<Object>> fields) {
        this.shape = shape;
        this.fields = fields;
    }

    /** Empty unless the type is a record whose JSON is plainly its components. */
    static <S> Optional<Function<S, State<S>>> factory(JsonType<S> type) {
        JavaType declared = type.javaType();
        RecordShape shape = RecordShape.of(declared.getRawClass())
                .filter(RecordShape::isPlain)
                .orElse(null);
        if (shape == null) {
            return Optional.empty();
        }
        Lazy<State<S>> blank = new Lazy<>(() -> new RecordState<>(
                shape, shape.typesIn(declared).stream().map(RecordState::blank).toList()));
        return Optional.of(value -> {
            JsonNode patch = blank.get().diff(value);
            return patch == null ? blank.get() : blank.get().apply(patch);
        });
    }

    @SuppressWarnings("unchecked") // Values come from, and go back to, a component of this very type.
    private static State<Object> blank(JavaType field) {
        JsonType<Object> type = (JsonType<Object>) JsonType.of(field).asState();
        return field.hasRawClass(List.class)
                ? ListState.empty(type, (JsonType<Object>)
                        JsonType.of(field.getContentType()).asState())
                : TreeState.of(type, JsonNodeFactory.instance.nullNode());
    }

    @Override
    @SuppressWarnings("unchecked") // The shape is that of S.
    public S value() {
        Object[] components = new Object[fields.size()];
        for (int i = 0; i < components.length; i++) {
            components[i] = fields.get(i).value();
        }
        return (S) shape.construct(components);
    }

    @Override
    public @Nullable JsonNode diff(S next) {
        ObjectNode changes = Json.object();
        for (int i = 0; i < fields.size(); i++) {
            JsonNode change = diff(i, shape.get(next, i));
            if (change != null) {
                changes.set(shape.name(i), change);
            }
        }
        return changes.isEmpty() ? null : Json.object().set(JsonPatch.FIELDS, changes);
    }

    @Override
    public State<S> apply(JsonNode patch) {
        List<State<Object>> next = new ArrayList<>(fields);
        JsonNode changes = patch.path(JsonPatch.FIELDS);
        for (int i = 0; i < next.size(); i++) {
            JsonNode change = changes.get(shape.name(i));
            if (change != null) {
                next.set(i, next.get(i).apply(change));
            }
        }
        return new RecordState<>(shape, next);
    }

    @Override
    public JsonNode toJson() {
        ObjectNode json = Json.object();
        for (int i = 0; i < fields.size(); i++) {
            json.set(shape.name(i), fields.get(i).toJson());
        }
        return json;
    }

    @Override
    public long bytes() {
        long bytes = 2;
        for (int i = 0; i < fields.size(); i++) {
            bytes += shape.name(i).length() + fields.get(i).bytes();
        }
        return bytes;
    }

    private @Nullable JsonNode diff(int field, Object next) {
        try {
            return fields.get(field).diff(next);
        } catch (HarnessException e) {
            throw new HarnessException(
                    e.code(), "In the state's field \"" + shape.name(field) + "\": " + e.getMessage(), e);
        }
    }
}
