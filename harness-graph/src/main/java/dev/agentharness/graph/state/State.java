package dev.agentharness.graph.state;

import dev.agentharness.core.json.JsonPatch;
import dev.agentharness.core.json.JsonType;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A graph's state at one point. Immutable: a node gets a value that it may change in place without touching this.
 *
 * @param <S> the user's type
 */
public interface State<S> {
    S value();

    /** The {@link JsonPatch} from this to {@code next}, or null if nothing changed. */
    @Nullable
    JsonNode diff(S next);

    /** This with a patch applied. A run goes on from this, live and on replay alike. */
    State<S> apply(JsonNode patch);

    JsonNode toJson();

    /** About the size of its JSON, without encoding it. */
    long bytes();

    /** Makes states of the given type. */
    static <S> Function<S, State<S>> factory(JsonType<S> type) {
        return RecordState.factory(type).orElse(value -> TreeState.of(type, type.toTree(value)));
    }

    /** About the size of a value's JSON. */
    static long bytesOf(JsonNode node) {
        long bytes = node.isString() ? node.stringValue().length() + 3 : 4;
        for (JsonNode child : node) {
            bytes += bytesOf(child);
        }
        for (String name : node.propertyNames()) {
            bytes += name.length() + 3;
        }
        return bytes;
    }
}
