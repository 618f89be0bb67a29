package dev.agentharness.skills.packages;

import dev.agentharness.core.json.Json;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The top level of a YAML document, which remembers where each key stood and how each scalar was spelled. */
final class YamlMap {
    private static final YAMLMapper YAML = YAMLMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private final Path file;
    private final ObjectNode values = Json.object();
    private final Map<String, Integer> lines = new HashMap<>();
    private final Map<String, String> scalars = new HashMap<>();

    /** {@code text} starts at the file's first line. */
    YamlMap(Path file, String text) {
        this.file = file;
        try (JsonParser parser = parser(text)) {
            JsonToken first = parser.nextToken();
            if (first != null && first != JsonToken.START_OBJECT) {
                throw new PackageException(file, 1, "expected keys and values, such as \"name: value\"");
            }
            for (String key = parser.nextName(); key != null; key = parser.nextName()) {
                lines.put(key, parser.currentTokenLocation().getLineNr());
                // As written, or the version 1.10 would be the number 1.1.
                if (parser.nextToken().isScalarValue() && parser.currentToken() != JsonToken.VALUE_NULL) {
                    scalars.put(key, parser.getString());
                }
                values.set(key, YAML.<JsonNode>readValue(parser, JsonNode.class));
            }
        } catch (JacksonException e) {
            Matcher marked =
                    Pattern.compile("(?s).*line (\\d+), column").matcher(String.valueOf(e.getOriginalMessage()));
            int line = marked.lookingAt()
                    ? Integer.parseInt(marked.group(1))
                    : e.getLocation() == null ? 1 : e.getLocation().getLineNr();
            throw new PackageException(
                    file,
                    line,
                    "not valid YAML: " + String.valueOf(e.getOriginalMessage()).replaceAll("\\s+", " "));
        }
    }

    /** Takes the text in one piece, because the parser fails on an emoji that the end of its buffer cuts in two. */
    private static JsonParser parser(String text) {
        return YAML.tokenStreamFactory()
                .rebuild()
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .loadSettings(
                        LoadSettings.builder().setBufferSize(text.length() + 1).build())
                .build()
                .createParser(ObjectReadContext.empty(), text);
    }

    ObjectNode values() {
        return values;
    }

    Optional<String> text(String key) {
        if (values.path(key).isContainer()) {
            throw mistake(key, "must be text");
        }
        return Optional.ofNullable(scalars.get(key)).map(String::strip).filter(text -> !text.isEmpty());
    }

    /** A value that must match; {@code expected} says in words how. */
    Optional<String> text(String key, String regex, String expected) {
        Optional<String> value = text(key);
        if (value.isPresent() && !value.get().matches(regex)) {
            throw mistake(key, "must be " + expected);
        }
        return value;
    }

    PackageException mistake(String key, String problem) {
        return new PackageException(file, lines.getOrDefault(key, 1), "\"" + key + "\" " + problem);
    }
}
