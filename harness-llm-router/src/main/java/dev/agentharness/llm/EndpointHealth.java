package dev.agentharness.llm;

/**
 * One model as its router sees it now.
 *
 * @param failures those that were the endpoint's fault, not the request's
 * @param lastFailure the message of the latest of them, or empty
 */
public record EndpointHealth(String model, State state, long calls, long failures, int inFlight, String lastFailure) {
    /** Whether it gets traffic. */
    public enum State {
        HEALTHY,
        /** It asked for a pause through Retry-After. */
        COOLING,
        /** Its circuit breaker is open. */
        DOWN,
        /** One call is let through to see whether it is back. */
        PROBING
    }
}
