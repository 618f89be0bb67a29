package dev.agentharness.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillMethod;
import dev.agentharness.skills.SkillRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.annotation.Bean;

class MethodBeansTest {
    public static class Orders {
        @SkillMethod(description = "Finds an order", effect = Effect.READ_ONLY)
        public String findOrder(String id) {
            return "order " + id;
        }
    }

    public static class Searching implements Supplier<String> {
        Searching(SkillRegistry needed) {}

        @Override
        @SkillMethod(description = "Searches", effect = Effect.READ_ONLY)
        public String get() {
            return "found";
        }
    }

    public static class WithFinal {
        @SkillMethod(description = "Cannot be advised", effect = Effect.READ_ONLY)
        public final String secret() {
            return "secret";
        }
    }

    static class BehindAnInterface {
        @Bean
        Supplier<String> searching(SkillRegistry skills) {
            return new Searching(skills);
        }
    }

    @Test
    void aBeanMayBeDeclaredAsAnInterfaceAndNeedTheRegistry(@TempDir Path folder) {
        Apps.in(folder)
                .withUserConfiguration(BehindAnInterface.class)
                .run(context -> assertThat(context.getBean(SkillRegistry.class).find("get"))
                        .isPresent());
    }

    @Test
    void aSkillBeanOfTheSameNameWins(@TempDir Path folder) {
        Skill<?, ?> explicit = Skill.ofMethods(new Orders()).get(0);
        Apps.in(folder)
                .withBean(Orders.class)
                .withBean(Skill.class, () -> explicit)
                .run(context -> assertThat(context.getBean(SkillRegistry.class).skills())
                        .containsExactly(explicit));
    }

    @Test
    void aMethodThatItsProxyCannotServeStopsTheStart(@TempDir Path folder) {
        Apps.in(folder)
                .withBean(WithFinal.class, () -> (WithFinal) new ProxyFactory(new WithFinal()).getProxy())
                .run(context -> assertThat(context).getFailure().hasMessageContaining("is final"));
        Apps.in(folder)
                .withBean(Supplier.class, () ->
                        (Supplier<?>) new ProxyFactory(new Searching(SkillRegistry.of(List.of()))).getProxy())
                .run(context -> assertThat(context).getFailure().hasMessageContaining("mark the interface's methods"));
    }

    @Test
    void theMarkedMethodsOfABeanAreSkillsAndItsAdviceApplies(@TempDir Path folder) {
        ProxyFactory advised = new ProxyFactory(new Orders());
        advised.addAdvice((MethodInterceptor)
                call -> call.getMethod().getName().equals("findOrder") ? "advised " + call.proceed() : call.proceed());
        Apps.in(folder)
                .withBean(Orders.class, () -> (Orders) advised.getProxy())
                .run(context -> {
                    SkillRegistry skills = context.getBean(SkillRegistry.class);
                    Flow<String, String> flow = Flow.of(
                            "f",
                            String.class,
                            String.class,
                            (in, run) -> String.valueOf(SkillCaller.call(run, "call", skills, "findOrder", in)
                                    .value()));
                    assertThat(context.getBean(HarnessRuntime.class)
                                    .run(flow, "{\"id\":\"7\"}")
                                    .output())
                            .isEqualTo("\"advised order 7\"");
                });
    }
}
