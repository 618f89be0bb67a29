package dev.agentharness.core.event;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** One thing that happened in a run. {@link #toString()} leaves payloads out, so it is safe to log. */
public final class RunEvent {
    private final long sequence;
    private final EventType type;
    private final String path;
    private final String label;
    private final Instant time;
    private final byte @Nullable [] arguments;
    private final byte @Nullable [] value;
    private final byte @Nullable [] detail;

    /** Payloads are JSON in UTF-8, and must not be changed afterwards. */
    public RunEvent(
            long sequence,
            EventType type,
            String path,
            String label,
            Instant time,
            byte @Nullable [] arguments,
            byte @Nullable [] value,
            byte @Nullable [] detail) {
        this.sequence = sequence;
        this.type = type;
        this.path = path;
        this.label = label;
        this.time = time;
        this.arguments = arguments;
        this.value = value;
        this.detail = detail;
    }

    /** The position in the journal, from 1 without gaps. Streamed text repeats the position that it follows. */
    public long sequence() {
        return sequence;
    }

    public EventType type() {
        return type;
    }

    /** The step's names from the outermost in, such as {@code triage#1/ask/turn-2}; empty for the run itself. */
    public String path() {
        return path;
    }

    /** What the step is, such as {@code skill:look_up}, {@code model} or {@code node}. */
    public String label() {
        return label;
    }

    public Instant time() {
        return time;
    }

    /** The recorded arguments, or a missing node. */
    public JsonNode arguments() {
        return tree(arguments);
    }

    /** The input, result, output or streamed text, or a missing node. */
    public JsonNode value() {
        return tree(value);
    }

    public <T> T value(Class<T> type) {
        return JsonType.of(type).fromTree(value());
    }

    public <T> T value(TypeReference<T> type) {
        return JsonType.of(type).fromTree(value());
    }

    /** The library's notes, such as a failure, a deadline, who answered or what was spent; or a missing node. */
    public JsonNode detail() {
        return tree(detail);
    }

    private static JsonNode tree(byte @Nullable [] json) {
        return json == null
                ? JsonNodeFactory.instance.missingNode()
                : Json.mapper().readTree(json);
    }

    @Override
    public String toString() {
        return (sequence + " " + type + " " + path + " " + label).strip();
    }
}
