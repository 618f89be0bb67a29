package dev.agentharness.llm;

import java.time.Duration;

/**
 * What one router may send to one model. Zero means no limit. A call that would pass a limit goes to the next model, and
 * waits if there is none. Tokens are estimated before a call, and any excess is charged after it.
 */
public record EndpointLimits(int requests, int tokens, Duration period, int concurrentCalls) {
    public static final EndpointLimits NONE = new EndpointLimits(0, 0, Duration.ofMinutes(1), 0);

    public EndpointLimits {
        if (requests < 0 || tokens < 0 || concurrentCalls < 0 || period.toMillis() < 1) {
            throw new IllegalArgumentException("A limit cannot be negative, and its period is at least 1 ms");
        }
    }

    public static EndpointLimits perMinute(int requests, int tokens) {
        return new EndpointLimits(requests, tokens, Duration.ofMinutes(1), 0);
    }

    public EndpointLimits withConcurrentCalls(int calls) {
        return new EndpointLimits(requests, tokens, period, calls);
    }
}
