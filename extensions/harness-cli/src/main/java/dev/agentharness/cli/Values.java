package dev.agentharness.cli;

import dev.agentharness.core.Limits;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import tools.jackson.databind.JsonNode;

/** Turns what was typed into the JSON that a flow or a request needs. */
final class Values {
    private Values() {}

    /** Text stays as it is where text is wanted. Anything else is written as JSON. */
    static JsonNode parse(String what, String text, JsonSchema schema) {
        if (schema.tree().path("type").asString("").equals("string")) {
            return Json.tree(text);
        }
        try {
            return Json.parse(text);
        } catch (InvalidValueException notJson) {
            if (isAcceptedAsText(text, schema)) {
                return Json.tree(text);
            }
            throw new CommandException(what + " must be JSON that fits " + schema + ", and is " + notJson.getMessage());
        }
    }

    private static boolean isAcceptedAsText(String text, JsonSchema schema) {
        try {
            // A slip in an object or a list must not pass for text.
            return !text.matches("(?s)\\s*[{\\[].*")
                    && schema.conform(Json.tree(text)).isString();
        } catch (InvalidValueException unfit) {
            return false;
        }
    }

    /** Reads text as editors save it: a byte-order mark, CRLF and the last line's end make no difference. */
    static String read(String what, InputStream in) throws IOException {
        int limit = Limits.defaults().maxValueBytes();
        byte[] bytes = in.readNBytes(limit + 1);
        if (bytes.length > limit) {
            throw new CommandException(what + " is over the limit of " + limit + " bytes.");
        }
        return utf8(what, bytes)
                .replaceFirst("^\uFEFF", "")
                .replaceAll("\r\n?", "\n")
                .replaceFirst("\n\\z", "");
    }

    static String utf8(String what, byte[] bytes) {
        try {
            return StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new CommandException(what + " is not UTF-8 text.");
        }
    }
}
