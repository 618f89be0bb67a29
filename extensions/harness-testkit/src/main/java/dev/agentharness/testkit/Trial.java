package dev.agentharness.testkit;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.Mail;
import dev.agentharness.core.store.RunStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a scenario, with at most one crash. */
final class Trial {
    private static final int MAX_REPLIES = 10_000;

    private final CrashSweep.Scenario<?> scenario;
    private final RunStore store = RunStore.inMemory();
    private final TestClock clock = TestClock.skipping();
    private final Crash first;
    private final Crash second = new Crash(store, null);
    private final Set<String> retried = new HashSet<>();
    private final Set<String> excused = new HashSet<>();
    private @Nullable RunResult<?> result;
    private @Nullable Object world;
    private int unknowns;

    private Trial(CrashSweep.Scenario<?> scenario, Crash.@Nullable Point point) {
        this.scenario = scenario;
        this.first = new Crash(store, point);
    }

    static Trial run(CrashSweep.Scenario<?> scenario, Crash.@Nullable Point point) {
        Trial trial = new Trial(scenario, point);
        try {
            trial.result = trial.drive(trial.first, scenario);
        } catch (StoreException e) {
            if (trial.crashedAt() == null) {
                throw e;
            }
        }
        if (trial.crashedAt() != null) {
            trial.result = trial.drive(trial.second, scenario);
        }
        trial.world = scenario.world().get();
        return trial;
    }

    private <I> RunResult<?> drive(Crash view, CrashSweep.Scenario<I> typed) {
        try (HarnessRuntime runtime = HarnessRuntime.builder()
                .store(view)
                .intercept(view)
                .clock(clock)
                .build()) {
            for (int replies = 0; replies < MAX_REPLIES; replies++) {
                RunResult<?> now = runtime.run(typed.flow(), typed.input(), typed.options());
                if (runtime.list(RunFilter.all()).items().size() > 1) {
                    throw new IllegalArgumentException("A scenario's RunOptions must have an id.");
                }
                if (now.status() != RunStatus.WAITING || !reply(runtime)) {
                    return now;
                }
            }
            throw new AssertionError("The flow was still asking after " + MAX_REPLIES + " replies.");
        }
    }

    /** Replies to one request. Returns false if the scenario has nothing to say to any. */
    private boolean reply(HarnessRuntime runtime) {
        List<PendingRequest> pending = runtime.pending(RunFilter.all().limit(MAX_REPLIES)).items().stream()
                .sorted(Comparator.comparing(PendingRequest::path))
                .toList();
        if (pending.stream()
                .anyMatch(request -> request.kind() == PendingRequest.Kind.QUESTION
                        ? answer(runtime, request)
                        : resolve(runtime, request))) {
            return true;
        }
        Optional<Instant> expiry = pending.stream()
                .flatMap(request -> request.expiresAt().stream())
                .min(Comparator.naturalOrder());
        return scenario.answers() != null && expiry.isPresent() && clock.skipTo(expiry.get());
    }

    private boolean answer(HarnessRuntime runtime, PendingRequest request) {
        Object answer = scenario.answers() == null ? null : scenario.answers().apply(request);
        if (answer != null) {
            runtime.answer(request.id(), answer, "crash sweep");
        }
        return answer != null;
    }

    private boolean resolve(HarnessRuntime runtime, PendingRequest request) {
        Optional<Mail> witnessed = first.lastWords.stream()
                .filter(mail -> request.id().equals(mail.closes()))
                .findFirst();
        if (witnessed.isPresent()) {
            unknowns++;
            return store.post(witnessed.get());
        }
        // A write that never began, or one that is safe to repeat and was refused on the way back from the crash.
        if (crashedAt() != null
                && writes().noneMatch(
                                write -> write.path().equals(request.path()) && write.effect() == Effect.AT_MOST_ONCE)
                && retried.add(request.path())) {
            unknowns++;
            runtime.resolve(request.id(), Resolution.retry(), "crash sweep");
            return true;
        }
        if (scenario.resolutions() != null) {
            Resolution resolution = scenario.resolutions().apply(request);
            if (resolution instanceof Resolution.Retry) {
                excused.add(request.path());
            }
            runtime.resolve(request.id(), resolution, "crash sweep");
        }
        return scenario.resolutions() != null;
    }

    List<String> differencesFrom(Trial undisturbed) {
        List<String> differences = new ArrayList<>();
        Set<String> expected = undisturbed.writes().map(Crash.Written::path).collect(Collectors.toSet());
        writes().collect(Collectors.groupingBy(Crash.Written::path, TreeMap::new, Collectors.toList()))
                .forEach((path, runs) -> {
                    if (!expected.remove(path)) {
                        differences.add("the write " + path + " ran, which the undisturbed run does not have");
                    } else if (runs.get(0).effect() == Effect.AT_MOST_ONCE
                            && runs.stream().filter(Crash.Written::returned).count() > 1
                            && !excused.contains(path)) {
                        differences.add("the write " + path + " was repeated");
                    } else if (runs.stream().map(Crash.Written::key).distinct().count() > 1) {
                        differences.add("the write " + path + " was repeated with another key");
                    }
                });
        expected.forEach(path -> differences.add("the write " + path + " never ran"));
        if (!outcome().equals(undisturbed.outcome())) {
            differences.add("the run ended as " + outcome() + " instead of " + undisturbed.outcome() + ". "
                    + result().reason().message());
        }
        if (!Objects.deepEquals(world, undisturbed.world)) {
            differences.add("the world is " + world + " instead of " + undisturbed.world);
        }
        return differences;
    }

    private List<Object> outcome() {
        RunResult<?> ended = result();
        return List.of(
                ended.status(),
                ended.status() == RunStatus.COMPLETED
                        ? Json.tree(ended.output())
                        : ended.reason().code() + " at \"" + ended.reason().path() + "\"");
    }

    private Stream<Crash.Written> writes() {
        return Stream.concat(first.writes.stream(), second.writes.stream());
    }

    RunResult<?> result() {
        return requireNonNull(result);
    }

    List<Crash.Point> points() {
        return first.points();
    }

    @Nullable
    String crashedAt() {
        return first.diedAt();
    }

    int unknowns() {
        return unknowns;
    }
}
