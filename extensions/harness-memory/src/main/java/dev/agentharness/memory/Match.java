package dev.agentharness.memory;

/** An entry that a search found. A higher score is better; scores of different {@link SearchMode}s cannot be compared. */
public record Match(MemoryEntry entry, double score) {}
