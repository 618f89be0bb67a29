package dev.agentharness.config;

import dev.agentharness.core.json.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Puts in the values of environment variables. They may stand in models alone, since all else reaches the journal. */
final class Environment {
    private static final Pattern REFERENCE =
            Pattern.compile("(\\$?)\\$\\{([A-Za-z_]\\w*)(?::-((?:[^}$]|\\$(?!\\{))*+))?}");
    private static final Pattern MALFORMED = Pattern.compile("\\$\\{|^\\$[A-Z_][A-Z0-9_]*$");

    private final Map<String, String> variables;
    private final Mistakes mistakes = new Mistakes();

    private Environment(Map<String, String> variables) {
        this.variables = variables;
    }

    static Element expand(Element root, Map<String, String> variables) {
        Environment environment = new Environment(variables);
        ObjectNode expanded = Json.object();
        root.children()
                .forEach(section -> expanded.set(
                        section.key(), environment.expand(section, section.key().equals("models"))));
        environment.mistakes.throwIfAny();
        return root.withValue(expanded);
    }

    /** The values that an element took from the environment, each with the reference to show in its place. */
    static Map<String, String> used(Element element, Map<String, String> variables) {
        Map<String, String> references = new LinkedHashMap<>();
        REFERENCE.matcher(element.written()).results().forEach(match -> {
            String value = variables.getOrDefault(match.group(2), "").strip();
            if (!value.isEmpty()) {
                references.put(value, "${" + match.group(2) + "}");
            }
        });
        element.children().forEach(child -> references.putAll(used(child, variables)));
        return references;
    }

    private JsonNode expand(Element element, boolean allowed) {
        if (element.value().isArray()) {
            return JsonNodeFactory.instance
                    .arrayNode()
                    .addAll(element.children().stream()
                            .map(item -> expand(item, allowed))
                            .toList());
        }
        if (element.value().isObject()) {
            ObjectNode object = Json.object();
            element.children().forEach(child -> object.set(child.key(), expand(child, allowed)));
            return object;
        }
        if (!element.value().isString()) {
            return element.value();
        }
        StringBuilder text = new StringBuilder();
        mistakes.attempt(() -> {
            if (allowed
                    && MALFORMED
                            .matcher(REFERENCE.matcher(element.text()).replaceAll("_"))
                            .find()) {
                throw element.mistake("write a reference as ${NAME} or ${NAME:-default}, and none inside another");
            }
            text.append(REFERENCE
                    .matcher(element.text())
                    .replaceAll(match -> Matcher.quoteReplacement(value(element, match, allowed))));
        });
        return JsonNodeFactory.instance.stringNode(text.toString());
    }

    private String value(Element element, MatchResult match, boolean allowed) {
        String name = match.group(2);
        if (!match.group(1).isEmpty()) {
            return match.group().substring(1);
        }
        if (!allowed) {
            throw element.mistake("${" + name
                    + "} may stand only under \"models\", since anything else reaches the journal. For the text itself write $${"
                    + name + "}");
        }
        String value = variables.getOrDefault(name, "").strip();
        if (value.isEmpty() && match.group(3) == null) {
            throw element.mistake("the environment variable " + name + " is not set");
        }
        return value.isEmpty() ? match.group(3) : value;
    }
}
