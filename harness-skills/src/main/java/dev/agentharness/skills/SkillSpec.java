package dev.agentharness.skills;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.Step;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A skill's name, purpose, effect and policies. Immutable; each {@code with} method returns a changed copy.
 *
 * @param roles a caller needs one of these to see or call it; empty for everyone
 * @param timeout for each attempt, or null for none
 * @param approvalExpiry how long a call waits for a person before it counts as not approved
 */
public record SkillSpec(
        String name,
        String description,
        Effect effect,
        String version,
        Set<String> roles,
        RetryPolicy retry,
        @Nullable Duration timeout,
        boolean alwaysNeedsApproval,
        Duration approvalExpiry) {
    private static final Pattern NAME = Pattern.compile("[^\\s\\p{C}]{1,128}");

    public SkillSpec {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "A skill's name must have 1 to 128 characters and no white space: \"" + name + "\"");
        }
        if (timeout != null && (timeout.isNegative() || timeout.isZero())) {
            throw new IllegalArgumentException("A skill's timeout must be positive, not " + timeout);
        }
        requireNonNull(description, "description");
        requireNonNull(effect, "effect");
        roles = Set.copyOf(roles);
    }

    /** Version 1, open to all, with three attempts 100 and 200 ms apart unless it is {@link Effect#AT_MOST_ONCE}. */
    public static SkillSpec of(String name, String description, Effect effect) {
        return new SkillSpec(
                name,
                description,
                effect,
                "1",
                Set.of(),
                RetryPolicy.of(3, Duration.ofMillis(100)),
                null,
                false,
                Duration.ofDays(7));
    }

    public SkillSpec withVersion(String value) {
        return new SkillSpec(
                name, description, effect, value, roles, retry, timeout, alwaysNeedsApproval, approvalExpiry);
    }

    public SkillSpec withRoles(String... anyOf) {
        return new SkillSpec(
                name,
                description,
                effect,
                version,
                Set.copyOf(List.of(anyOf)),
                retry,
                timeout,
                alwaysNeedsApproval,
                approvalExpiry);
    }

    public SkillSpec withRetry(RetryPolicy value) {
        return new SkillSpec(
                name, description, effect, version, roles, value, timeout, alwaysNeedsApproval, approvalExpiry);
    }

    /** See {@link Step#timeout}. */
    public SkillSpec withTimeout(Duration value) {
        return new SkillSpec(
                name, description, effect, version, roles, retry, value, alwaysNeedsApproval, approvalExpiry);
    }

    /** Every call waits for an {@link Approval}. */
    public SkillSpec withApproval() {
        return new SkillSpec(name, description, effect, version, roles, retry, timeout, true, approvalExpiry);
    }

    /** By default seven days. */
    public SkillSpec withApprovalExpiry(Duration value) {
        return new SkillSpec(name, description, effect, version, roles, retry, timeout, alwaysNeedsApproval, value);
    }

    public boolean allows(Caller caller) {
        return roles.isEmpty() || !Collections.disjoint(roles, caller.roles());
    }
}
