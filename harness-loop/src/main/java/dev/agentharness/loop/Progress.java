package dev.agentharness.loop;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import dev.agentharness.skills.Skill;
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
    private static final int BRIEF = 500;

    final Map<String, JsonNode> outputs = new LinkedHashMap<>();

    private final ContextPolicy policy;
    private final Map<String, String> descriptions = new HashMap<>();
    private final List<Observation> writes = new ArrayList<>();
    private final List<String> failedWrites = new ArrayList<>();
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
            Observation call = result.call().orElseThrow();
            writes.add(call);
            result.failure()
                    .ifPresent(why -> failedWrites.add("\n- " + call.skill() + " with "
                            + Compaction.excerpt(call.arguments(), BRIEF) + ": " + Compaction.excerpt(why, BRIEF)));
        }
    }

    void nextRevision() {
        earlierWrites = writes.size();
    }

    /** A planner that plans anew tends to list a finished write again. Within one plan, two such writes are meant. */
    Optional<Observation> sameWrite(Skill<?, ?> skill, JsonNode arguments) {
        return writes.stream()
                .limit(earlierWrites)
                .filter(write -> write.skill().equals(skill.spec().name())
                        && asRead(skill, Json.parse(write.arguments()))
                                .equals(Progress::compare, asRead(skill, arguments)))
                .findFirst();
    }

    /** What the skill would get, so that "10" for 10, or null for a field left out, is no new write. */
    private static <I> JsonNode asRead(Skill<I, ?> skill, JsonNode arguments) {
        try {
            return skill.inputType()
                    .toTree(skill.inputType().fromTree(skill.inputSchema().conform(arguments)));
        } catch (HarnessException invalid) {
            return arguments;
        }
    }

    private static int compare(JsonNode one, JsonNode other) {
        return one.isNumber() && other.isNumber()
                ? one.decimalValue().compareTo(other.decimalValue())
                : one.equals(other) ? 0 : 1;
    }

    /** Every output, and the writes that have none because their task failed. Empty if nothing was done. */
    String describeAll() {
        return describe(outputs.keySet())
                + (failedWrites.isEmpty()
                        ? ""
                        : "\nThese writes were done, though their tasks failed:" + String.join("", failedWrites));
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
