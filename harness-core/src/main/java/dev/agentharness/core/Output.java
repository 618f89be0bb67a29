package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.json.JsonPatch;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunStore;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A completed run's output.
 *
 * @param json null for a {@link StateFlow} that has just completed
 * @param type the type of {@code value}, if that is at hand
 */
record Output(
        byte @Nullable [] json,
        @Nullable JsonType<?> type,
        @Nullable Object value) {
    static <O> Output of(Flow<?, O> flow, O value, Limits limits) {
        JsonType<O> type = flow.outputType();
        if (flow instanceof StateFlow) {
            return new Output(null, type, value);
        }
        byte[] json = limits.encode("The flow's output", type, value);
        return new Output(json, type, type.reread(value, json));
    }

    static Output stored(RunStore store, String uid, Entry completed) {
        if (completed.value() != null) {
            return new Output(completed.value(), null, null);
        }
        List<Entry> entries = History.entries(store, uid);
        if (entries.size() < completed.sequence()) {
            throw new HarnessException("RUN_NOT_FOUND", "The run was deleted.");
        }
        JsonNode state = entries.get(0).toEvent().value();
        for (Entry entry : entries) {
            if (entry.type() == EventType.SCOPE_DONE && entry.path().indexOf('/') < 0) {
                state = JsonPatch.apply(state, entry.toEvent().value().path(StateFlow.CHANGE));
            }
        }
        return new Output(Notes.write(state), null, null);
    }

    @SuppressWarnings({"unchecked", "NullAway"
    }) // The value is at hand only for the flow that made it, and may be null.
    <O> O as(JsonType<O> wanted) {
        return type == null ? wanted.decode(requireNonNull(json)) : (O) value;
    }
}
