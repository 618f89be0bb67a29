package dev.agentharness.spring;

import dev.agentharness.config.Models;
import dev.agentharness.core.ContextCarrier;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.StepInterceptor;
import dev.agentharness.core.store.PayloadCodec;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.core.env.ConfigurableEnvironment;

/** A runtime, its store, models and a registry of skills. Each gives way to the application's own bean of its type. */
@AutoConfiguration
public final class HarnessAutoConfiguration {
    private final HarnessProperties properties;

    HarnessAutoConfiguration(ConfigurableEnvironment environment) {
        properties = PropertyBinding.bind(environment);
    }

    // The runtime closes the store. It comes after migrations, since Flyway refuses a schema that has other tables.
    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean({RunStore.class, HarnessRuntime.class})
    @DependsOnDatabaseInitialization
    RunStore harnessStore(ObjectProvider<DataSource> dataSource, ObjectProvider<PayloadCodec> codecs) {
        PayloadCodec codec = codecs.getIfAvailable();
        RunStore store = Stores.open(dataSource.getIfAvailable(), properties);
        return codec == null ? store : store.encodedWith(codec);
    }

    @Bean
    @ConditionalOnMissingBean
    HarnessRuntime harnessRuntime(
            RunStore store,
            ObjectProvider<ContextCarrier> carriers,
            ObjectProvider<StepInterceptor> interceptors,
            ObjectProvider<OpenTelemetry> telemetry,
            ObjectProvider<HarnessCustomizer> customizers) {
        HarnessRuntime.Builder builder = HarnessRuntime.builder().store(store);
        Optional.ofNullable(properties.drainTimeout()).ifPresent(builder::drainTimeout);
        Optional.ofNullable(properties.pollInterval()).ifPresent(builder::pollInterval);
        Optional.ofNullable(properties.maxActiveRuns()).ifPresent(builder::maxActiveRuns);
        if (properties.captureContent()) {
            builder.captureContent();
        }
        telemetry.ifAvailable(builder::telemetry);
        carriers.orderedStream().forEach(builder::carry);
        interceptors.orderedStream().forEach(builder::intercept);
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.build();
    }

    @Bean
    RuntimeLifecycle harnessLifecycle(HarnessRuntime runtime, ListableBeanFactory beans) {
        return new RuntimeLifecycle(runtime, beans);
    }

    @Bean
    @ConditionalOnMissingBean
    SkillRegistry harnessSkills(ObjectProvider<Skill<?, ?>> skills, ObjectProvider<ForeignBeans> foreign) {
        SkillRegistry registry = SkillRegistry.of(skills.orderedStream().toList());

        foreign.ifAvailable(beans -> registry.addAll(beans.skills(properties.toolEffects())));
        return registry;
    }

    @Bean
    MethodBeans harnessMethodBeans(ConfigurableListableBeanFactory beans) {
        return new MethodBeans(beans);
    }

    @Bean
    @ConditionalOnMissingBean
    Models harnessModels(ObjectProvider<ForeignBeans> foreign) {
        ForeignBeans beans = foreign.getIfAvailable();
        return Models.of(
                "harness properties", PropertyBinding.modelTree(properties), beans == null ? Map.of() : beans.models());
    }

    // Lazy, so that only an application that asks for the default needs to have one.
    @Bean
    @Lazy
    @ConditionalOnMissingBean(ChatModel.class)
    ModelRouter harnessRouter(Models models) {
        if (models.names().size() != 1 && properties.router().defaultRoute() == null) {
            throw new IllegalStateException(
                    models.names().isEmpty()
                            ? "There is no model. Define one under harness.models."
                            : "Set harness.router.default to one of " + models.names() + ".");
        }
        return models.router().orElseThrow();
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.security.core.context.SecurityContextHolder")
    static class WithSecurity {
        @Bean
        @ConditionalOnMissingBean(name = "harnessSecurityCarrier")
        ContextCarrier harnessSecurityCarrier() {
            return new SecurityCarrier();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.transaction.support.TransactionSynchronizationManager")
    static class WithTransactions {
        // Outermost, since a transaction that another interceptor opens ends before the step is recorded.
        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        StepInterceptor harnessTransactionGuard() {
            return new TransactionGuard();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    static class WithHealth {
        @Bean
        @ConditionalOnEnabledHealthIndicator("harness")
        @ConditionalOnMissingBean(name = "harnessHealthIndicator")
        HealthIndicator harnessHealthIndicator(HarnessRuntime runtime, Models models) {
            return new HarnessHealth(runtime, models);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.ai.chat.model.ChatModel")
    static class WithSpringAi {
        @Bean
        ForeignBeans harnessSpringAi(ListableBeanFactory beans) {
            return new SpringAiBeans(beans);
        }
    }
}
