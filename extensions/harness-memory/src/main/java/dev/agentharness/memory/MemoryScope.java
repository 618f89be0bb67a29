package dev.agentharness.memory;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.Caller;
import org.jspecify.annotations.Nullable;

/**
 * Whose memory is meant. No scope spans tenants.
 *
 * @param user null for everyone in the tenant. The empty string is the anonymous user
 */
public record MemoryScope(String tenant, @Nullable String user) {
    public MemoryScope {
        check("A tenant", tenant);
        if (user != null) {
            check("A user", user);
        }
    }

    public static MemoryScope of(Caller caller) {
        return user(caller.tenant(), caller.user());
    }

    public static MemoryScope user(String tenant, String user) {
        return new MemoryScope(tenant, requireNonNull(user, "user"));
    }

    public static MemoryScope wholeTenant(String tenant) {
        return new MemoryScope(tenant, null);
    }

    /** A lone surrogate would be stored as another character, and so make two names one. */
    private static void check(String what, String name) {
        if (name.length() > 255
                || name.codePoints()
                        .anyMatch(c -> Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE)) {
            throw new IllegalArgumentException(
                    what + " must have at most 255 characters, and no control characters or lone surrogates");
        }
    }
}
