package dev.agentharness.llm.http;

import java.time.Duration;

/** The four time limits of one exchange. */
public record Deadlines(Duration connect, Duration firstByte, Duration idle, Duration total) {}
