package dev.agentharness.spring;

import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillMethod;
import dev.agentharness.skills.SkillRegistry;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Adds the {@link SkillMethod} methods of beans to the registry. It waits until the beans exist, since only then are their
 * classes known, and since they may themselves need the registry or an agent.
 */
record MethodBeans(ConfigurableListableBeanFactory beans) implements SmartInitializingSingleton {
    private static final String REGISTRY = "harnessSkills";

    @Override
    public void afterSingletonsInstantiated() {
        if (!beans.containsBean(REGISTRY)) {
            return;
        }
        SkillRegistry registry = beans.getBean(REGISTRY, SkillRegistry.class);
        registry.addAll(Stream.of(beans.getBeanNamesForType(Object.class, false, false))
                .filter(name -> hasSkillMethod(classOf(name)))
                // Through the bean's proxy, so that its advice applies.
                .flatMap(name -> Skill.ofMethods(beans.getBean(name)).stream())
                .filter(skill -> registry.find(skill.spec().name()).isEmpty())
                .toList());
    }

    /** A lazy bean is not made just to be looked at. */
    private @Nullable Class<?> classOf(String name) {
        return beans.containsSingleton(name) && !beans.isFactoryBean(name)
                ? AopUtils.getTargetClass(beans.getBean(name))
                : beans.getType(name, false);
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
