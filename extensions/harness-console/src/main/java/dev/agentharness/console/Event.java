package dev.agentharness.console;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.Json;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * An event as the API gives it.
 *
 * @param clipped whether long text or lists in it were shortened; the event's own route has them whole
 */
record Event(
        long sequence,
        EventType type,
        String path,
        String label,
        Instant time,
        @Nullable JsonNode arguments,
        @Nullable JsonNode value,
        @Nullable JsonNode detail,
        boolean clipped) {
    private static final int BRIEF = 2_000;

    static Event whole(RunEvent event, Masks masks) {
        return of(event, masks, Integer.MAX_VALUE);
    }

    /** For lists and streams, which must stay small whatever a step returned. */
    static Event brief(RunEvent event, Masks masks) {
        return of(event, masks, event.type() == EventType.TEXT_DELTA ? Integer.MAX_VALUE : BRIEF);
    }

    private static Event of(RunEvent event, Masks masks, int size) {
        JsonNode detail = event.detail();
        if (event.type() == EventType.RUN_STARTED && detail instanceof ObjectNode note) {
            // Options are hidden from models, so they may hold credentials.
            note.remove(List.of("options", "mdc"));
        }
        Clip clip = new Clip(size);
        return new Event(
                event.sequence(),
                event.type(),
                event.path(),
                event.label(),
                event.time(),
                clip.of(masks.apply(event.arguments())),
                clip.of(masks.apply(event.value())),
                clip.of(detail),
                clip.happened);
    }

    /** Keeps a value's shape and its small fields, and about {@code size} characters of it. */
    private static final class Clip {
        private static final int ALWAYS_KEPT = 60;
        private final int size;
        private int left;
        private boolean happened;

        Clip(int size) {
            this.size = size;
        }

        @Nullable
        JsonNode of(JsonNode value) {
            left = size;
            return value.isMissingNode() ? null : shorten(value);
        }

        private JsonNode shorten(JsonNode value) {
            if (value.isString()) {
                String text = value.stringValue();
                int kept = Math.min(text.length(), Math.max(left, ALWAYS_KEPT));
                left -= kept;
                happened |= kept < text.length();
                return kept == text.length()
                        ? value
                        : JsonNodeFactory.instance.stringNode(
                                text.substring(0, Character.isHighSurrogate(text.charAt(kept - 1)) ? kept - 1 : kept)
                                        + "…");
            }
            if (value.isArray()) {
                ArrayNode items = JsonNodeFactory.instance.arrayNode();
                value.valueStream().takeWhile(item -> hasRoom(8)).forEach(item -> items.add(shorten(item)));
                return items;
            }
            if (value.isObject()) {
                ObjectNode fields = Json.object();
                value.propertyStream()
                        .takeWhile(field -> hasRoom(8 + field.getKey().length()))
                        .forEach(field -> fields.set(field.getKey(), shorten(field.getValue())));
                return fields;
            }
            return value;
        }

        private boolean hasRoom(int cost) {
            left -= cost;
            boolean room = left > -size;
            happened |= !room;
            return room;
        }
    }
}
