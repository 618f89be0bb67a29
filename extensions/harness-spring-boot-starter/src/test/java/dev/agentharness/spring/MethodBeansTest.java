package dev.agentharness.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillMethod;
import dev.agentharness.skills.SkillRegistry;
import java.nio.file.Path;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.aop.framework.ProxyFactory;

class MethodBeansTest {
    public static class Orders {
        @SkillMethod(description = "Finds an order", effect = Effect.READ_ONLY)
        public String findOrder(String id) {
            return "order " + id;
        }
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
