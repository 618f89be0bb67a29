package dev.agentharness.llm;

import org.jspecify.annotations.Nullable;

/**
 * What a call tells a {@link ModelRouter}, which takes the first of these that is set and then its default route.
 *
 * @param model the name of one model or route that this call must use
 * @param route the name of the calling agent's route
 */
public record Routing(@Nullable String model, @Nullable String route, Purpose purpose) {
    /** Why a call is made. */
    public enum Purpose {
        PLAN,
        ACT,
        CHECK,
        SUMMARISE
    }

    public static final Routing DEFAULT = new Routing(null, null, Purpose.ACT);

    public Routing withModel(String name) {
        return new Routing(name, route, purpose);
    }

    public Routing withRoute(String name) {
        return new Routing(model, name, purpose);
    }

    public Routing withPurpose(Purpose value) {
        return new Routing(model, route, value);
    }
}
