package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;

/** On whose behalf a run executes. Run ids are unique within a tenant; the default tenant is the empty string. */
public record Caller(String tenant, String user, Set<String> roles) {
    public static final Caller ANONYMOUS = new Caller("", "", Set.of());

    public Caller {
        if (!tenant.isEmpty()) {
            Names.check("A tenant", tenant);
        }
        requireNonNull(user, "user");
        roles = Set.copyOf(roles);
    }

    public static Caller of(String tenant, String user, String... roles) {
        return new Caller(tenant, user, Set.copyOf(List.of(roles)));
    }
}
