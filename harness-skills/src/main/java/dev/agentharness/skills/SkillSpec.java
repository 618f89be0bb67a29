package dev.agentharness.skills;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RetryPolicy;
import java.time.Duration;
import java.util.regex.Pattern;

/** A skill's name, purpose and effect. Immutable; each {@code with} method returns a changed copy. */
public record SkillSpec(String name, String description, Effect effect, String version, RetryPolicy retry) {
    private static final Pattern NAME = Pattern.compile("[^\\s\\p{C}]{1,128}");

    public SkillSpec {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "A skill's name must have 1 to 128 characters and no white space: \"" + name + "\"");
        }
        requireNonNull(description, "description");
        requireNonNull(effect, "effect");
    }

    /** Version 1, with three attempts 100 and 200 ms apart unless it is {@link Effect#AT_MOST_ONCE}. */
    public static SkillSpec of(String name, String description, Effect effect) {
        return new SkillSpec(name, description, effect, "1", RetryPolicy.of(3, Duration.ofMillis(100)));
    }

    public SkillSpec withVersion(String value) {
        return new SkillSpec(name, description, effect, value, retry);
    }

    public SkillSpec withRetry(RetryPolicy value) {
        return new SkillSpec(name, description, effect, version, value);
    }
}
