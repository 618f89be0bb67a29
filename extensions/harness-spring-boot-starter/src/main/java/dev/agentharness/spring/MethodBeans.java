package dev.agentharness.spring;

import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillMethod;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** The skills of beans that have {@link SkillMethod} methods. They are called through the bean's proxy, so its advice applies. */
final class MethodBeans {
    private MethodBeans() {}

    static List<Skill<?, ?>> skills(ListableBeanFactory beans) {
        // By type first, so that no other bean is made early.
        return Stream.of(beans.getBeanNamesForType(Object.class, false, false))
                .filter(name -> hasSkillMethod(beans.getType(name, false)))
                .flatMap(name -> Skill.ofMethods(beans.getBean(name)).stream())
                .toList();
    }

    private static boolean hasSkillMethod(@Nullable Class<?> type) {
        if (type == null) {
            return false;
        }
        try {
            return Stream.of(ReflectionUtils.getUniqueDeclaredMethods(ClassUtils.getUserClass(type)))
                    .anyMatch(method -> AnnotatedElementUtils.hasAnnotation(method, SkillMethod.class));
        } catch (IllegalStateException namesAnAbsentClass) {
            // Libraries' beans may have methods for optional dependencies.
            return false;
        }
    }
}
