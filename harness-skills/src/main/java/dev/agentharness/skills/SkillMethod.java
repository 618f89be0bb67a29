package dev.agentharness.skills;

import dev.agentharness.core.Effect;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a method for {@link Skill#ofMethods}. Its parameters are the arguments, and are required unless they are
 * {@code Optional} or {@code @Nullable}. It may also take a {@link SkillContext}.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface SkillMethod {
    /** By default the method's name. */
    String name() default "";

    String description();

    Effect effect();

    /** See {@link SkillSpec#roles()}. */
    String[] roles() default {};

    boolean approval() default false;
}
