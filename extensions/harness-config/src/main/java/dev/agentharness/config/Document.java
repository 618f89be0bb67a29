package dev.agentharness.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonPointer;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLFactory;
import tools.jackson.dataformat.yaml.YAMLParser;

/** Reads a YAML or JSON file into a tree that knows its lines. */
final class Document {
    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_DEPTH = 100;

    private static final Pattern LITERAL =
            Pattern.compile("true|false|null|-?(0|[1-9]\\d{0,99})(\\.\\d{1,99})?([eE][-+]?\\d{1,3})?");

    private final Path file;
    private final int[] codePoints;
    private final JsonParser parser;
    private final Map<JsonPointer, Integer> lines = new HashMap<>();

    private Document(Path file, String text, JsonParser parser) {
        this.file = file;
        this.codePoints = text.codePoints().toArray();
        this.parser = parser;
    }

    static Element read(Path file) {
        String text = text(file);
        boolean json = file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
        try (JsonParser parser = json ? Json.mapper().createParser(text) : yamlParser(text)) {
            return new Document(file, text, parser).root();
        } catch (JacksonException e) {
            // The YAML parser's whole message quotes the line, which may hold a key.
            if (e.getCause() instanceof MarkedYamlEngineException yaml) {
                String begun = yaml.getContextMark()
                        .map(mark -> ", " + yaml.getContext() + " from line " + (mark.getLine() + 1))
                        .orElse("");
                throw new DefinitionException(file + ":"
                        + yaml.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1) + ": not valid YAML: "
                        + yaml.getProblem() + begun);
            }
            if (e.getCause() instanceof ReaderException character) {
                long before = text.codePoints()
                        .limit(character.getPosition())
                        .filter(each -> each == '\n')
                        .count();
                throw new DefinitionException("%s:%s: not valid YAML: remove the control character U+%04X"
                        .formatted(file, before + 1, character.getCodePoint()));
            }
            int line = e.getLocation() == null ? 1 : Math.max(1, e.getLocation().getLineNr());
            // So may a word with no quotes round it.
            String problem =
                    e.getOriginalMessage().replaceFirst("(?s)^Unrecognized token .*", "text needs double quotes");
            throw new DefinitionException(
                    file + ":" + line + ": not valid " + (json ? "JSON" : "YAML") + ": " + problem);
        }
    }

    /** Takes the text in one piece, because the parser fails on an emoji that the end of its buffer cuts in two. */
    private static JsonParser yamlParser(String text) {
        LoadSettings settings = LoadSettings.builder()
                .setBufferSize(text.length() + 1)
                .setAllowDuplicateKeys(true) // Reported here, with both lines.
                .build();
        return YAMLFactory.builder().loadSettings(settings).build().createParser(ObjectReadContext.empty(), text);
    }

    /** The same whichever system saved the file. */
    static String text(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new DefinitionException(file + ": the file is over the limit of 1 MiB");
            }
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString()
                    .replaceFirst("^\\uFEFF", "")
                    .replaceAll("\r\n?", "\n");
        } catch (CharacterCodingException e) {
            throw new DefinitionException(file + ": the file is not UTF-8; save it as UTF-8");
        } catch (IOException e) {
            throw new DefinitionException(file + ": the file cannot be read: " + e);
        }
    }

    private Element root() {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
            throw mistake("expected keys such as \"models\" and \"agents\"");
        }
        lines.put(JsonPointer.empty(), line());
        JsonNode tree = value(JsonPointer.empty(), 1);
        if (parser.nextToken() != null) {
            throw mistake("a second document begins here, and a file holds one");
        }
        return Element.root(file.toString(), tree, lines);
    }

    private JsonNode value(JsonPointer at, int depth) {
        if (depth > MAX_DEPTH) {
            throw mistake("nested deeper than the limit of " + MAX_DEPTH);
        }
        // The parser would drop a tag or an anchor, and so read "! state.done" as "state.done".
        int first = firstCharacter();
        if (first == '!') {
            throw mistake("YAML tags are not supported; put quotes round a value that begins with !");
        }
        if (first == '*' || first == '&') {
            throw mistake("YAML aliases are not supported; write the value out, or quote text that begins with * or &");
        }
        JsonNodeFactory nodes = JsonNodeFactory.instance;
        return switch (parser.currentToken()) {
            case START_OBJECT -> object(at, depth);
            case START_ARRAY -> {
                ArrayNode items = nodes.arrayNode();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    JsonPointer item = at.appendIndex(items.size());
                    lines.put(item, line());
                    items.add(value(item, depth + 1));
                }
                yield items;
            }
            case VALUE_NULL -> nodes.nullNode();
            case VALUE_TRUE, VALUE_FALSE -> nodes.booleanNode(parser.getBooleanValue());
            default ->
                "\"'|>".indexOf(first) >= 0 ? nodes.stringNode(parser.getString()) : unquoted(parser.getString());
        };
    }

    /** YAML's spellings of JSON's values, which Jackson leaves as text. Other numbers, such as 007, stay as spelled. */
    private static JsonNode unquoted(String text) {
        String json = switch (text) {
            case "True", "TRUE" -> "true";
            case "False", "FALSE" -> "false";
            case "", "~", "Null", "NULL" -> "null";
            default -> text.replaceFirst("^(-?)\\.", "$10.");
        };
        return LITERAL.matcher(json).matches() ? Json.parse(json) : JsonNodeFactory.instance.stringNode(text);
    }

    /** Of the current value in a YAML file, which tells how it was written. */
    private int firstCharacter() {
        if (!(parser instanceof YAMLParser)) {
            return parser.currentToken() == JsonToken.VALUE_STRING ? '"' : ' ';
        }
        long offset = parser.currentTokenLocation().getCharOffset();
        return offset < codePoints.length ? codePoints[(int) offset] : ' ';
    }

    private JsonNode object(JsonPointer at, int depth) {
        ObjectNode object = Json.object();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            String key = parser.currentName();
            JsonPointer member = at.appendProperty(key);
            Integer first = lines.putIfAbsent(member, line());
            if (first != null) {
                throw mistake("duplicate key \"" + key + "\", first given on line " + first);
            }
            parser.nextToken();
            JsonNode value = value(member, depth + 1);
            // Without the space it is all one key, which a message about unknown keys would quote, secret and all.
            if (value.isNull() && key.contains(":")) {
                throw mistake("put a space after \"" + key.substring(0, key.indexOf(':') + 1) + "\"");
            }
            object.set(key, value);
        }
        return object;
    }

    private int line() {
        return Math.max(1, parser.currentTokenLocation().getLineNr());
    }

    private DefinitionException mistake(String problem) {
        return new DefinitionException(file + ":" + line() + ": " + problem);
    }
}
