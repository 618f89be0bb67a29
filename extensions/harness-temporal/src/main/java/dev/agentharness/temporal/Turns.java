package dev.agentharness.temporal;

import dev.agentharness.core.Schedule;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.ActivityCompletionException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives runs their turns on this worker. */
record Turns(Schedule schedule, Wakes wakes, ScheduledExecutorService timers) implements TurnActivities {
    private static final Logger log = LoggerFactory.getLogger(Turns.class);
    private static final int MOST_SWEPT = 1_000;

    /** Temporal refuses a timer of centuries, and waking early is harmless. */
    private static final Duration LONGEST_TIMER = Duration.ofDays(365);

    @Override
    public long advance(String key) {
        Optional<Duration> next = withHeartbeats(() -> schedule.advance(key));
        if (next.filter(Duration::isZero).isPresent()) {
            throw Failures.notYet("The run has another owner, or this worker is full, closing or without its flow.");
        }
        return next.map(wait -> Math.min(wait.toMillis(), LONGEST_TIMER.toMillis()))
                .orElse(NO_TIMER);
    }

    @Override
    public void sweep(long dueBy) {
        withHeartbeats(() -> {
            List<String> keys = schedule.dueBy(Instant.ofEpochMilli(dueBy), MOST_SWEPT);
            keys.forEach(wakes::wakeSoon);
            return keys;
        });
    }

    private <T> T withHeartbeats(Supplier<T> work) {
        ActivityExecutionContext activity = Activity.getExecutionContext();
        long period = activity.getInfo().getHeartbeatTimeout().toMillis() / 6;
        Future<?> beats = timers.scheduleWithFixedDelay(() -> beat(activity), period, period, TimeUnit.MILLISECONDS);
        try {
            return Failures.call(work);
        } finally {
            beats.cancel(false);
        }
    }

    private static void beat(ActivityExecutionContext activity) {
        try {
            activity.heartbeat(null);
        } catch (ActivityCompletionException e) {
            log.debug("Temporal has given up on this turn. It goes on, since the store decides who owns the run.", e);
        }
    }
}
