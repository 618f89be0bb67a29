package dev.agentharness.graph;

/** Why a node gave up, once its retries were spent. */
public record NodeFailure(String node, String code, String message) {}
