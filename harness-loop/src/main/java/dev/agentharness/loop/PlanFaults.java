package dev.agentharness.loop;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.skills.Skill;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds what is wrong with a plan before any of it runs. */
final class PlanFaults {
    private final Map<String, Skill<?, ?>> skills;
    private final Map<String, JsonNode> finished;
    private final Map<String, Plan.Task> tasks = new LinkedHashMap<>();
    private final List<String> faults = new ArrayList<>();

    private PlanFaults(List<Skill<?, ?>> skills, Map<String, JsonNode> finished) {
        this.skills =
                skills.stream().collect(Collectors.toMap(skill -> skill.spec().name(), skill -> skill));
        this.finished = finished;
    }

    static List<String> in(Plan plan, List<Skill<?, ?>> skills, Map<String, JsonNode> finished) {
        PlanFaults check = new PlanFaults(skills, finished);
        for (Plan.Task task : plan.tasks()) {
            if (check.tasks.put(task.id(), task) != null || finished.containsKey(task.id())) {
                check.faults.add("the id " + task.id() + " is already taken");
            }
        }
        check.tasks.values().forEach(check::task);
        if (plan.answerFrom() != null && !check.exists(plan.answerFrom())) {
            check.faults.add("answerFrom names " + plan.answerFrom() + ", which is no task");
        }
        check.cycles();
        return check.faults;
    }

    private boolean exists(String id) {
        return tasks.containsKey(id) || finished.containsKey(id);
    }

    private void task(Plan.Task task) {
        Stream.of(task.skill(), task.fallbackSkill())
                .filter(name -> name != null && !skills.containsKey(name))
                .forEach(name -> faults.add(task.id() + ": there is no skill " + name));
        for (var reference : References.in(task)) {
            if (!exists(reference.group(1))) {
                faults.add(task.id() + ": " + reference.group() + " names no task");
            } else if (schemaOf(reference) == null) {
                faults.add(task.id() + ": " + reference.group() + " is not in that task's output");
            }
        }
        Skill<?, ?> skill = task.skill() == null ? null : skills.get(task.skill());
        if (skill != null && task.inputs() != null) {
            inputs(task.id(), task.inputs(), skill.inputSchema());
        }
    }

    private void inputs(String id, ObjectNode inputs, JsonSchema schema) {
        Set<String> referring = inputs.propertyStream()
                .filter(input ->
                        References.ANY.matcher(input.getValue().toString()).find())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        try {
            schema.conform(inputs);
        } catch (InvalidValueException e) {
            // What a reference stands for is not known yet; its type is checked below.
            e.problems().stream()
                    .filter(problem -> !referring.contains(problem.split("[:.\\[]", 2)[0])
                            || problem.contains("not defined in the schema"))
                    .forEach(problem -> faults.add(id + ": " + problem));
        }
        for (String name : referring) {
            Matcher whole = References.ANY.matcher(inputs.get(name).asString(""));
            JsonNode given = whole.matches() ? schemaOf(whole) : null;
            String has = given == null ? "" : typeOf(given);
            String wanted = typeOf(schema.tree().path("properties").path(name));
            // Text may spell a number, and a number may be whole, so those are left to the call itself.
            if (!has.isEmpty()
                    && !wanted.isEmpty()
                    && !has.equals(wanted)
                    && !(List.of("string", "number", "integer").contains(has)
                            && List.of("number", "integer").contains(wanted))) {
                faults.add(id + ": " + name + " needs " + wanted + ", but " + whole.group() + " is " + has);
            }
        }
    }

    private static String typeOf(JsonNode schema) {
        return (schema.path("type").isArray() ? schema.path("type").path(0) : schema.path("type")).asString("");
    }

    /** Null if the output cannot have that path; an empty schema if nothing is known. */
    private @Nullable JsonNode schemaOf(MatchResult reference) {
        Plan.Task source = tasks.get(reference.group(1));
        Skill<?, ?> skill = source == null || source.skill() == null ? null : skills.get(source.skill());
        JsonNode schema = skill != null
                ? skill.outputSchema().tree()
                : source != null && source.skill() == null ? Json.object().put("type", "string") : Json.object();
        for (String name : References.path(reference)) {
            String type = typeOf(schema);
            JsonNode next = type.equals("array") && name.matches("\\d+")
                    ? schema.path("items")
                    : schema.path("properties").path(name);
            boolean closed = type.equals("object")
                    ? schema.path("additionalProperties").equals(Json.tree(false))
                    : !type.isEmpty() && !(type.equals("array") && name.matches("\\d+"));
            if (next.isMissingNode() && closed) {
                return null;
            }
            schema = next;
        }
        return schema;
    }

    private void cycles() {
        Set<String> blocked = new LinkedHashSet<>(tasks.keySet());
        boolean progress = true;
        while (progress) {
            progress = blocked.removeIf(
                    id -> Collections.disjoint(References.needs(requireNonNull(tasks.get(id))), blocked));
        }
        if (!blocked.isEmpty()) {
            faults.add("these tasks wait for each other in a cycle: " + String.join(", ", blocked));
        }
    }
}
