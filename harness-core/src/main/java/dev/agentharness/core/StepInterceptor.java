package dev.agentharness.core;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Wraps every attempt at a step, and every {@code reconcile}, in a runtime. It runs inside the step: what it returns or
 * throws is what is recorded, and it is not called on replay.
 */
@FunctionalInterface
public interface StepInterceptor {
    @Nullable
    Object around(StepContext step, Callable<@Nullable Object> next) throws Exception;
}
