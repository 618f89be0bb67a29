package dev.agentharness.llm;

import dev.agentharness.core.json.Json;
import java.util.Iterator;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The order of a reply's pieces, for protocols that want them back in that order. The provider's own items stand in it
 * whole; text and calls, which the message already has, stand in it as placeholders.
 */
final class Outline {
    private static final String TEXT_LENGTH = "$text";
    private static final String CALL = "$call";

    private Outline() {}

    static ObjectNode text(int length) {
        return Json.object().put(TEXT_LENGTH, length);
    }

    static ObjectNode call() {
        return Json.object().put(CALL, true);
    }

    static boolean isPlaceholder(JsonNode piece) {
        return piece.has(TEXT_LENGTH) || piece.has(CALL);
    }

    /** Goes through an assistant's message. One from another origin is its text and then its calls, and nothing else. */
    static void fill(
            Message message,
            String origin,
            Consumer<JsonNode> own,
            BiConsumer<ObjectNode, String> text,
            BiConsumer<ObjectNode, ToolCall> call) {
        String unsent = message.text();
        Iterator<ToolCall> calls = message.calls().iterator();
        for (JsonNode piece : message.stateFor(origin)) {
            if (!isPlaceholder(piece)) {
                own.accept(piece);
            } else if (piece.has(TEXT_LENGTH)) {
                int length = Math.min(unsent.length(), piece.get(TEXT_LENGTH).asInt());
                text.accept(((ObjectNode) piece).without(TEXT_LENGTH), unsent.substring(0, length));
                unsent = unsent.substring(length);
            } else if (calls.hasNext()) {
                call.accept(((ObjectNode) piece).without(CALL), calls.next());
            }
        }
        if (!unsent.isEmpty()) {
            text.accept(Json.object(), unsent);
        }
        calls.forEachRemaining(rest -> call.accept(Json.object(), rest));
    }
}
