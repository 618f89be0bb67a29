package dev.agentharness.graph.state;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonPatch;
import dev.agentharness.core.json.Lazy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Combines the patches of parallel branches, field by field, in the order in which they are added. */
public final class Merge {
    /** Gives a field's value from what it was, and what two or more branches made of it. */
    @FunctionalInterface
    public interface FieldReducer {
        JsonNode reduce(JsonNode before, Stream<JsonNode> branches);
    }

    /** Stands for the field when the state has none, as a list does. */
    private static final String WHOLE = "(the state)";

    /** {@code patch} is null if the field was removed. */
    private record Change(String branch, @Nullable JsonNode patch) {}

    private final Lazy<JsonNode> start;
    private final Map<String, FieldReducer> reducers;
    private final Map<String, List<Change>> changes = new LinkedHashMap<>();
    private final Set<String> leftOut = new HashSet<>();

    public Merge(State<?> start, Map<String, FieldReducer> reducers) {
        this.start = new Lazy<>(start::toJson);
        this.reducers = reducers;
    }

    public void add(String branch, @Nullable JsonNode patch) {
        forEachField(
                patch,
                (field, change) ->
                        changes.computeIfAbsent(field, any -> new ArrayList<>()).add(new Change(branch, change)));
    }

    /** The fields that this patch touches keep their value from the start. */
    public void leaveOut(@Nullable JsonNode patch) {
        forEachField(patch, (field, change) -> leftOut.add(field));
    }

    private static void forEachField(@Nullable JsonNode patch, BiConsumer<String, @Nullable JsonNode> action) {
        if (patch != null && (patch.has(JsonPatch.SET) || patch.has(JsonPatch.ADD))) {
            action.accept(WHOLE, patch);
        } else if (patch != null) {
            patch.path(JsonPatch.FIELDS).forEachEntry(action);
            patch.path(JsonPatch.REMOVE).forEach(field -> action.accept(field.asString(), null));
        }
    }

    /** The patch from the start to the merged state, or a missing node. */
    public JsonNode patch() {
        changes.keySet().removeAll(leftOut);
        if (changes.containsKey(WHOLE)) {
            return requireNonNull(combine(WHOLE, changes.get(WHOLE)));
        }
        ObjectNode patch = Json.object();
        changes.forEach((field, all) -> {
            JsonNode combined = combine(field, all);
            if (combined == null) {
                patch.withArrayProperty(JsonPatch.REMOVE).add(field);
            } else {
                patch.withObjectProperty(JsonPatch.FIELDS).set(field, combined);
            }
        });
        return patch.isEmpty() ? JsonNodeFactory.instance.missingNode() : patch;
    }

    private @Nullable JsonNode combine(String field, List<Change> all) {
        if (all.size() == 1) {
            return all.get(0).patch();
        }
        FieldReducer reducer = reducers.get(field);
        if (reducer != null) {
            JsonNode before = before(field);
            return JsonPatch.set(reducer.reduce(
                    before,
                    all.stream()
                            .map(change -> change.patch() == null
                                    ? JsonNodeFactory.instance.nullNode()
                                    : JsonPatch.apply(
                                            before.deepCopy(), change.patch().deepCopy()))));
        }
        List<JsonNode> appended = new ArrayList<>();
        for (Change change : all) {
            JsonNode items = appendedBy(change.patch(), field);
            if (!items.isArray()) {
                Change other = all.get(all.indexOf(change) == 0 ? 1 : 0);
                throw new HarnessException(
                        "MERGE_CONFLICT",
                        "The branches \"" + change.branch() + "\" and \"" + other.branch() + "\" both changed \""
                                + field + "\". Give each a field of its own, append to a list, or declare a reducer.");
            }
            appended.addAll(items.values());
        }
        return JsonPatch.add(appended);
    }

    /** A list that did not exist counts as empty. */
    private JsonNode appendedBy(@Nullable JsonNode patch, String field) {
        return patch == null
                ? JsonNodeFactory.instance.missingNode()
                : patch.path(patch.has(JsonPatch.SET) && before(field).isNull() ? JsonPatch.SET : JsonPatch.ADD);
    }

    private JsonNode before(String field) {
        return field.equals(WHOLE)
                ? start.get()
                : requireNonNullElse(start.get().get(field), JsonNodeFactory.instance.nullNode());
    }
}
