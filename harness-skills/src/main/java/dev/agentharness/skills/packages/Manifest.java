package dev.agentharness.skills.packages;

import dev.agentharness.core.Effect;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A package's {@code skill.yaml}.
 *
 * @param command the interpreter and the entry script; empty if there is no script
 * @param effect null to leave it to the sandbox
 */
record Manifest(
        Optional<String> version,
        List<String> command,
        JsonSchema parameters,
        @Nullable Effect effect,
        Duration timeout,
        List<String> smoke) {
    static final String FILE = "skill.yaml";

    private static final List<String> KEYS =
            List.of("version", "entry", "interpreter", "parameters", "effect", "timeout", "smoke");
    private static final Map<String, String> INTERPRETERS =
            Map.of("py", "python3", "sh", "sh", "js", "node", "mjs", "node", "rb", "ruby", "pl", "perl");
    private static final Map<String, Long> UNIT_MILLIS = Map.of("ms", 1L, "s", 1_000L, "", 1_000L, "m", 60_000L);

    static Manifest read(Path root, String text) {
        YamlMap yaml = new YamlMap(root.resolve(FILE), text);
        for (String key : yaml.values().propertyNames()) {
            if (!KEYS.contains(key)) {
                throw yaml.mistake(key, "is not a key of " + FILE + "; those are " + String.join(", ", KEYS));
            }
        }
        Effect effect = yaml.text(
                        "effect",
                        "(?i)read[-_]only|idempotent|at[-_]most[-_]once",
                        "read-only, idempotent or at-most-once")
                .map(name -> Effect.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_')))
                .orElse(null);
        String timeout = yaml.text("timeout", "[1-9]\\d{0,6} ?(ms|s|m|)", "a time such as 30s, 500ms or 2m")
                .orElse("30s");
        Duration limit = Duration.ofMillis(Long.parseLong(timeout.replaceAll("\\D", ""))
                * UNIT_MILLIS.getOrDefault(timeout.replaceAll("[\\d ]", ""), 1L));
        return new Manifest(
                yaml.text("version", "[A-Za-z0-9][\\w.+-]{0,63}", "a version such as 1.2.0"),
                command(root, yaml),
                parameters(yaml),
                effect,
                limit,
                smoke(yaml));
    }

    private static List<String> command(Path root, YamlMap yaml) {
        String entry = yaml.text("entry").orElse(null);
        if (entry == null) {
            Stream.of("interpreter", "parameters", "effect")
                    .filter(yaml.values()::has)
                    .forEach(key -> {
                        throw yaml.mistake(key, "needs an \"entry\" script");
                    });
            return List.of();
        }
        Path script = SkillPackage.inside(root, entry)
                .orElseThrow(
                        () -> yaml.mistake("entry", "names " + entry + ", which is not a file inside the package"));
        String interpreter = yaml.text("interpreter", "[\\w/][\\w./+-]*", "the name of one program")
                .or(() -> Optional.ofNullable(INTERPRETERS.get(entry.substring(entry.lastIndexOf('.') + 1))))
                .orElseThrow(
                        () -> yaml.mistake("entry", "has no ending that tells its interpreter; add \"interpreter\""));
        // With a leading dot, so that no name can be taken for an option.
        return List.of(interpreter, "./" + SkillPackage.slashed(root.relativize(script)));
    }

    private static JsonSchema parameters(YamlMap yaml) {
        JsonNode declared = yaml.values().has("parameters")
                ? yaml.values().get("parameters")
                : Json.object().put("type", "object");
        if (!declared.path("type").asString("").equals("object")) {
            throw yaml.mistake("parameters", "must be a JSON Schema with \"type: object\"");
        }
        JsonSchema schema = JsonSchema.of(declared);
        List<String> mistakes = yaml.values().has("parameters") ? schema.mistakes() : List.of();
        if (!mistakes.isEmpty()) {
            throw yaml.mistake("parameters", "is not a valid JSON Schema: " + mistakes.get(0));
        }
        return schema;
    }

    private static List<String> smoke(YamlMap yaml) {
        JsonNode smoke = yaml.values().path("smoke");
        if (!smoke.isArray()) {
            return yaml.text("smoke").map(line -> List.of("sh", "-c", line)).orElse(List.of());
        }
        if (!smoke.valueStream().allMatch(JsonNode::isValueNode)) {
            throw yaml.mistake("smoke", "must be a shell command, or a list of a program and its arguments");
        }
        return smoke.valueStream().map(JsonNode::asString).toList();
    }
}
