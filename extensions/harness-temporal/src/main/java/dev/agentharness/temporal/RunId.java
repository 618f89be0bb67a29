package dev.agentharness.temporal;

/** Names a run. The default tenant is the empty string. */
public record RunId(String tenant, String id) {}
