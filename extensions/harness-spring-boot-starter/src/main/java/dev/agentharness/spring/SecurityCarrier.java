package dev.agentharness.spring;

import dev.agentharness.core.Caller;
import dev.agentharness.core.ContextCarrier;
import org.jspecify.annotations.Nullable;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;

/** Takes Spring Security's user to a run's threads. */
final class SecurityCarrier implements ContextCarrier {
    @Override
    public Carried capture() {
        return carrying(SecurityContextHolder.getContext().getAuthentication());
    }

    @Override
    public Carried rebuild(Caller caller) {
        return carrying(
                caller.user().isEmpty()
                        ? null
                        : UsernamePasswordAuthenticationToken.authenticated(
                                caller.user(), null, AuthorityUtils.createAuthorityList(caller.roles())));
    }

    /** A context is mutable, so each thread gets its own. */
    private static Carried carrying(@Nullable Authentication user) {
        return () -> {
            SecurityContext before = SecurityContextHolder.getContext();
            SecurityContext context = SecurityContextHolder.createEmptyContext();
            context.setAuthentication(user);
            SecurityContextHolder.setContext(context);
            return before.getAuthentication() == null
                    ? SecurityContextHolder::clearContext
                    : () -> SecurityContextHolder.setContext(before);
        };
    }
}
