package dev.agentharness.loop;

import dev.agentharness.core.json.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** The work that is finished, across all revisions of a plan. It changes between waves, never while tasks run. */
final class Progress {
    final Map<String, JsonNode> outputs = new LinkedHashMap<>();

    private final ContextPolicy policy;
    private final Map<String, String> descriptions = new HashMap<>();
    private final List<Observation> writes = new ArrayList<>();
    private int earlierWrites;

    Progress(ContextPolicy policy) {
        this.policy = policy;
    }

    void add(Doing.Result result) {
        if (result.failure().isEmpty()) {
            outputs.put(result.task().id(), result.output());
            descriptions.put(result.task().id(), result.task().description());
        }
        if (result.wrote()) {
            writes.add(result.call().orElseThrow());
        }
    }

    void nextRevision() {
        earlierWrites = writes.size();
    }

    /** A planner that plans anew tends to list a finished write again. Within one plan, two such writes are meant. */
    Optional<Observation> sameWrite(String skill, JsonNode arguments) {
        return writes.stream()
                .limit(earlierWrites)
                .filter(write -> write.skill().equals(skill)
                        && Json.parse(write.arguments()).equals(arguments))
                .findFirst();
    }

    /** Together the outputs take at most half of the window. */
    String describe(Collection<String> ids) {
        int each = (int) Math.min(Integer.MAX_VALUE, 2L * policy.windowTokens() / Math.max(1, ids.size()));
        return ids.stream()
                .map(id -> "- " + id + " (" + descriptions.get(id) + "): "
                        + Compaction.excerpt(String.valueOf(outputs.get(id)), each))
                .collect(Collectors.joining("\n"));
    }
}
