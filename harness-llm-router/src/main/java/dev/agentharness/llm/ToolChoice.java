package dev.agentharness.llm;

import org.jspecify.annotations.Nullable;

/** Whether the model may, must or must not call a tool. {@code tool} narrows "must" to one. */
public record ToolChoice(Mode mode, @Nullable String tool) {
    /** The three cases. */
    public enum Mode {
        AUTO,
        REQUIRED,
        NONE
    }

    public static final ToolChoice AUTO = new ToolChoice(Mode.AUTO, null);
    public static final ToolChoice REQUIRED = new ToolChoice(Mode.REQUIRED, null);
    public static final ToolChoice NONE = new ToolChoice(Mode.NONE, null);

    public static ToolChoice named(String tool) {
        return new ToolChoice(Mode.REQUIRED, tool);
    }
}
