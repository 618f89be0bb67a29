package dev.agentharness.core.json;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a field of a skill's result or arguments as secret. Text becomes {@link #MASK}, and any other value is left out,
 * before a result reaches the model, the flow or the journal, and before arguments reach an audit event.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD, ElementType.PARAMETER})
public @interface Sensitive {
    String MASK = "[REDACTED]";
}
