package dev.agentharness.llm;

/** Why a reply ended. */
public enum StopReason {
    COMPLETE,
    TOOL_CALLS,
    /** The output cap or the context window cut it off. */
    LENGTH,
    /** The model declined, or a content filter stepped in. */
    REFUSED,
    /** The provider broke off a long turn. Send the conversation back, with this reply, to go on. */
    PAUSED
}
