package dev.agentharness.llm;

import dev.agentharness.core.json.JsonSchema;
import org.jspecify.annotations.Nullable;

/** A tool as a model sees it. Keep and reuse an instance: it remembers its encoded form. */
public final class ToolSpec {
    private final String name;
    private final String description;
    private final JsonSchema parameters;
    private final long estimatedTokens;
    final Encodings encodings = new Encodings();

    /** Any name will do: one that a provider forbids is changed on the way out and restored on the way back. */
    public ToolSpec(String name, String description, JsonSchema parameters) {
        this.name = name;
        this.description = description;
        this.parameters = parameters;
        this.estimatedTokens = (name.length()
                        + description.length()
                        + (long) parameters.toString().length())
                / 4;
    }

    public String name() {
        return name;
    }

    public String description() {
        return description;
    }

    public JsonSchema parameters() {
        return parameters;
    }

    long estimatedTokens() {
        return estimatedTokens;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ToolSpec that
                && name.equals(that.name)
                && description.equals(that.description)
                && parameters.equals(that.parameters);
    }

    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
