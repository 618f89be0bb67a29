package dev.agentharness.loop;

import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The {@code ${task.field.0}} references in a plan. One that is a whole string stands for a value of any type. */
final class References {
    static final Pattern ANY = Pattern.compile("\\$\\{([\\w-]+)((?:\\.[^.}]+)*)}");

    private References() {}

    static List<MatchResult> in(Plan.Task task) {
        return ANY.matcher(task.description() + " " + task.inputs()).results().toList();
    }

    static Set<String> needs(Plan.Task task) {
        return in(task).stream()
                .map(reference -> reference.group(1))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    static List<String> path(MatchResult reference) {
        return Stream.of(reference.group(2).split("\\.", -1)).skip(1).toList();
    }

    /** What is put in is not searched again, so an output that looks like a reference stays text. */
    static JsonNode fill(JsonNode inputs, Map<String, JsonNode> outputs) {
        if (inputs.isArray()) {
            return JsonNodeFactory.instance
                    .arrayNode()
                    .addAll(inputs.valueStream()
                            .map(item -> fill(item, outputs))
                            .toList());
        }
        if (inputs.isObject()) {
            ObjectNode filled = Json.object();
            inputs.forEachEntry((name, value) -> filled.set(name, fill(value, outputs)));
            return filled;
        }
        Matcher references = ANY.matcher(inputs.asString(""));
        if (references.matches()) {
            return lookUp(references, outputs);
        }
        return inputs.isString()
                ? Json.tree(references.replaceAll(
                        reference -> Matcher.quoteReplacement(Observation.textOf(lookUp(reference, outputs)))))
                : inputs;
    }

    private static JsonNode lookUp(MatchResult reference, Map<String, JsonNode> outputs) {
        JsonNode value = outputs.getOrDefault(reference.group(1), JsonNodeFactory.instance.missingNode());
        for (String name : path(reference)) {
            value = value.isArray() && name.matches("\\d{1,9}") ? value.path(Integer.parseInt(name)) : value.path(name);
        }
        if (value.isMissingNode()) {
            throw new InvalidValueException(List.of(reference.group() + " is not in that task's output"));
        }
        return value;
    }
}
