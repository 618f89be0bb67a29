package dev.agentharness.spring;

import dev.agentharness.core.Caller;
import java.util.stream.Collectors;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;

/** Spring Security's user as a run's caller. */
public final class Callers {
    private Callers() {}

    /**
     * The current user in this tenant, for {@code RunOptions.caller}. The roles are the authorities as they are spelt,
     * such as {@code ROLE_FINANCE}. With nobody signed in, there is no user and no role.
     */
    public static Caller current(String tenant) {
        Authentication user = SecurityContextHolder.getContext().getAuthentication();
        if (user == null || !new AuthenticationTrustResolverImpl().isAuthenticated(user)) {
            return Caller.of(tenant, "");
        }
        // How and when someone signed in is no role, and would make the same person another caller next time.
        return new Caller(
                tenant,
                user.getName(),
                AuthorityUtils.authorityListToSet(user.getAuthorities()).stream()
                        .filter(authority -> authority != null && !authority.startsWith("FACTOR_"))
                        .collect(Collectors.toSet()));
    }
}
