package dev.agentharness.spring;

import dev.agentharness.core.HarnessRuntime;

/** A bean that changes the runtime's settings, after the properties have been applied. */
@FunctionalInterface
public interface HarnessCustomizer {
    void customize(HarnessRuntime.Builder builder);
}
