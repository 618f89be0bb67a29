package dev.agentharness.console;

import dev.agentharness.core.Caller;
import java.util.Optional;

/** Your own way of telling who makes a request. That caller may see and steer every run of its tenant, and no other. */
@FunctionalInterface
public interface Authenticator {
    /** A request's headers, by name in any case. */
    @FunctionalInterface
    interface Headers {
        Optional<String> first(String name);
    }

    /** Empty refuses the request, as does an exception. */
    Optional<Caller> authenticate(Headers headers) throws Exception;
}
