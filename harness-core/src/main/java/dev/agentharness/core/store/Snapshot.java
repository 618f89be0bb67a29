package dev.agentharness.core.store;

/** A disposable cache of one scope's progress. */
public record Snapshot(String path, byte[] data) {}
