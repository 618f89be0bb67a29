package dev.agentharness.spring;

import dev.agentharness.config.Models;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunFilter;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;

/** Up while the store answers. A model that is down is a detail, since restarting this process would not mend it. */
final class HarnessHealth extends AbstractHealthIndicator {
    private final HarnessRuntime runtime;
    private final Models models;

    HarnessHealth(HarnessRuntime runtime, Models models) {
        this.runtime = runtime;
        this.models = models;
    }

    @Override
    protected void doHealthCheck(Health.Builder health) {
        runtime.list(RunFilter.all().limit(1));
        Map<String, String> states = new TreeMap<>();
        models.router()
                .ifPresent(router -> router.health()
                        .forEach(
                                model -> states.put(model.model(), model.state().name())));
        health.up().withDetail("models", states);
    }
}
