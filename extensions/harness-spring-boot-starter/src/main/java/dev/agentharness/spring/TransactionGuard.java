package dev.agentharness.spring;

import dev.agentharness.core.Effect;
import dev.agentharness.core.StepContext;
import dev.agentharness.core.StepInterceptor;
import dev.agentharness.core.error.RefusedException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Refuses a write that would join a transaction around it, and so be recorded as done though it may roll back.
 * Suspending the transaction instead could leave the write waiting for ever on locks that its own thread holds.
 */
final class TransactionGuard implements StepInterceptor {
    private static final Logger log = LoggerFactory.getLogger(TransactionGuard.class);

    @Override
    public @Nullable Object around(StepContext step, Callable<@Nullable Object> next) throws Exception {
        if (step.effect() != Effect.READ_ONLY && TransactionSynchronizationManager.isActualTransactionActive()) {
            String why = "The write \"" + step.path() + "\" was not made, since it would join an open transaction"
                    + " that may roll back. Use runtime.start, or call runtime.run outside the transaction.";
            // An agent shows a refusal to its model, where the programmer might never see it.
            log.warn("Run \"{}\": {}", step.runId(), why);
            throw new RefusedException("IN_TRANSACTION", why);
        }
        return next.call();
    }
}
