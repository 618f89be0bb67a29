package dev.agentharness.core;

import dev.agentharness.core.store.StoredRun;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What an outside scheduler needs in order to carry runs on. It knows a run by a key that says nothing about it. The
 * store still decides who owns a run, so a call that comes twice, late or in two processes at once does no harm.
 */
public final class Schedule {
    private final Engine engine;
    private final Dispatcher dispatcher;

    Schedule(Engine engine, Dispatcher dispatcher) {
        this.engine = engine;
        this.dispatcher = dispatcher;
    }

    /**
     * Executes the run for as long as it is due, and blocks meanwhile.
     *
     * @return how long until it is next due. Zero if it could not be executed here: it has another owner, or this
     *     runtime is full, is closing or does not know its flow. Empty if no passing of time will make it due
     */
    public Optional<Duration> advance(String key) {
        return engine.whileOpen(() -> {
            StoredRun run = engine.store.get(key).orElse(null);
            while (run != null && execute(run)) {
                run = engine.store.get(key).orElse(null);
            }
            return run == null ? Optional.empty() : untilDue(run);
        });
    }

    /**
     * The keys of ownerless runs of known flows that were due by this time, oldest first. A wake-up dies with its
     * process, and other runtimes send none, so a scheduler must ask this now and then.
     */
    public List<String> dueBy(Instant time, int limit) {
        Set<String> flows = dispatcher.flows().stream().map(Flow::name).collect(Collectors.toSet());
        return engine.whileOpen(() -> engine.store.due(flows, time.toEpochMilli(), limit));
    }

    private boolean execute(StoredRun run) {
        Flow<?, ?> flow = dispatcher.flow(run.flow());
        if (flow == null || engine.closing || !run.claimableAt(engine.clock.millis())) {
            return false;
        }
        Execution execution = dispatcher.claim(run);
        if (execution != null) {
            Launcher.outcomeOf(dispatcher.executeInBackground(execution, flow, null));
        }
        return execution != null;
    }

    private Optional<Duration> untilDue(StoredRun run) {
        if (run.owner() != null) {
            return Optional.of(Duration.ZERO);
        }
        return Optional.ofNullable(run.dueAt())
                .filter(time -> time != Notes.NEVER)
                .map(time -> Duration.ofMillis(Math.max(0, time - engine.clock.millis())));
    }
}
