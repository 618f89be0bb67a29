package dev.agentharness.config;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A template whose {@code {{variables}}} are filled in once, so that a value is never read as a template. */
record Prompt(String text) {
    /** With dots and hyphens, so that {@code {{state.text}}} needs a value and is not sent as it stands. */
    private static final Pattern VARIABLE = Pattern.compile("\\{\\{ *([\\p{L}_][\\p{L}\\p{N}_.-]*) *}}");

    /** The definitions with each prompt's file read into its {@code text}. */
    static Element inlineFiles(Element root, Path file) {
        ObjectNode tree = (ObjectNode) root.value().deepCopy();
        Mistakes mistakes = new Mistakes();
        for (Element prompt : root.get("prompts").children()) {
            mistakes.attempt(() -> {
                Element source =
                        prompt.oneOf("text", "file").orElseThrow(() -> prompt.mistake("needs \"text\" or \"file\""));
                tree.withObjectProperty("prompts")
                        .putObject(prompt.key())
                        .put("text", source.key().equals("text") ? source.text() : read(source, file));
            });
        }
        mistakes.throwIfAny();
        return root.withValue(tree);
    }

    private static String read(Element name, Path beside) {
        Path file = name.building(() -> beside.resolveSibling(name.text()));
        try {
            return Document.text(file);
        } catch (DefinitionException e) {
            throw name.mistake(e.getMessage());
        }
    }

    /** Checks that {@code given} has a value for each variable, and for nothing else. */
    void check(Element given) {
        List<String> variables = VARIABLE.matcher(text)
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList();
        given.children().forEach(value -> value.keyAmong("variable", variables));
        variables.forEach(given::required);
    }

    /** Text goes in as it is, null as nothing, and anything else as JSON. */
    String render(JsonNode values) {
        return VARIABLE.matcher(text).replaceAll(match -> {
            JsonNode value = values.path(match.group(1));
            return Matcher.quoteReplacement(value.isContainer() ? value.toString() : value.asString(""));
        });
    }
}
