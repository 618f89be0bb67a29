package dev.agentharness.temporal;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.error.StoreException;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityInfo;
import io.temporal.common.RetryOptions;
import io.temporal.failure.ApplicationErrorCategory;
import io.temporal.failure.ApplicationFailure;
import java.time.Duration;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What activities tell Temporal when they fail. Messages and causes can quote payloads, so only codes go there. */
final class Failures {
    private static final Logger log = LoggerFactory.getLogger(Failures.class);

    private Failures() {}

    static RetryOptions retries() {
        return RetryOptions.newBuilder()
                .setInitialInterval(Duration.ofMillis(250))
                .setMaximumInterval(Duration.ofSeconds(5))
                .build();
    }

    /** Waiting by retries holds no thread and, unlike a loop of timers, adds nothing to the history. */
    static ApplicationFailure notYet(String why) {
        return ApplicationFailure.newBuilder()
                .setType("NOT_YET")
                .setMessage(why)
                .setCategory(ApplicationErrorCategory.BENIGN)
                .build();
    }

    static ApplicationFailure notSetUp(String what) {
        return ApplicationFailure.newFailure("This worker was built without " + what + ".", "NOT_SET_UP");
    }

    static void run(Runnable work) {
        call(() -> {
            work.run();
            return true;
        });
    }

    static <T> T call(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException | Error e) {
            String code = e instanceof HarnessException known
                    ? known.code()
                    : e.getClass().getSimpleName();
            if (code.equals("CLOSED")) {
                throw notYet("The worker is closing.");
            }
            ActivityInfo activity = Activity.getExecutionContext().getInfo();
            // An invalid value's message quotes it, and inputs and answers stay out of logs too.
            Throwable shown = e instanceof InvalidValueException ? null : e;
            log.warn(
                    "{} failed with {} for the workflow \"{}\"",
                    activity.getActivityType(),
                    code,
                    activity.getWorkflowId(),
                    shown);
            boolean wouldRepeat = e instanceof IllegalArgumentException
                    || (e instanceof HarnessException && !(e instanceof StoreException));
            throw ApplicationFailure.newBuilder()
                    .setType(code)
                    .setMessage(code + ". See the worker's log.")
                    .setNonRetryable(wouldRepeat)
                    .build();
        }
    }
}
