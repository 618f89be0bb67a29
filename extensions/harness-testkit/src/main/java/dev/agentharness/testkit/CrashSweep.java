package dev.agentharness.testkit;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.Flow;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Shows whether a flow survives a crash at every point. It runs the flow once undisturbed, and then once for each point:
 * before and after every commit, and in every write, before and after its effect. Each crashed run is resumed by a new
 * runtime and compared with the undisturbed one.
 *
 * <pre>{@code
 * CrashSweep.verify(() -> {
 *   FakeTickets tickets = new FakeTickets();
 *   return CrashSweep.scenario(helpDesk(tickets), request).observing(tickets::all);
 * });
 * }</pre>
 *
 * <p>Crashes are simulated in this JVM, on the in-memory store, with a clock that skips waits. When a crash leaves a
 * write's outcome unknown, the sweep resolves it with what it saw happen, as an operator would.
 */
public final class CrashSweep {
    /**
     * A flow, its input, and a world of its own. Make a new one for every trial.
     *
     * @param world gives what the flow has done to the outside, for comparing with {@code equals}
     */
    public record Scenario<I>(
            Flow<I, ?> flow,
            I input,
            RunOptions options,
            Supplier<?> world,
            @Nullable Function<PendingRequest, @Nullable Object> answers,
            @Nullable Function<PendingRequest, Resolution> resolutions) {
        /** Without this, the sweep cannot see a write that hides in plain code or a read, or that ignores its key. */
        public Scenario<I> observing(Supplier<?> value) {
            return new Scenario<>(flow, input, options, value, answers, resolutions);
        }

        /** Answers the flow's questions; null lets one expire. Without this, a trial ends at its first question. */
        public Scenario<I> answering(Function<PendingRequest, @Nullable Object> value) {
            return new Scenario<>(flow, input, options, world, value, resolutions);
        }

        /** Resolves writes that end unknown through the flow's own exceptions, rather than through the sweep's crash. */
        public Scenario<I> resolving(Function<PendingRequest, Resolution> value) {
            return new Scenario<>(flow, input, options, world, answers, value);
        }

        /** The options must have an id. */
        public Scenario<I> with(RunOptions value) {
            return new Scenario<>(flow, input, value, world, answers, resolutions);
        }
    }

    /**
     * What a sweep found.
     *
     * @param crashes how many trials crashed
     * @param unknowns how many unknown outcomes those crashes left for an operator
     * @param findings one line for each repeated write or different outcome
     */
    public record Report(RunResult<?> undisturbed, int crashes, int unknowns, List<String> findings) {}

    private CrashSweep() {}

    public static <I> Scenario<I> scenario(Flow<I, ?> flow, I input) {
        return new Scenario<>(flow, input, RunOptions.id("sweep"), () -> "not observed", null, null);
    }

    /** As {@link #run}, but throws an {@link AssertionError} that lists the findings, if there are any. */
    public static Report verify(Supplier<Scenario<?>> scenarios) {
        Report report = run(scenarios);
        if (!report.findings().isEmpty()) {
            throw new AssertionError(report.findings().size() + " finding(s) in " + report.crashes() + " crashes:\n"
                    + String.join("\n", report.findings()));
        }
        return report;
    }

    public static Report run(Supplier<Scenario<?>> scenarios) {
        Trial undisturbed = Trial.run(scenarios.get(), null);
        List<String> findings = new ArrayList<>();
        int crashes = 0;
        int unknowns = 0;
        for (Crash.Point point : undisturbed.points()) {
            Trial trial = Trial.run(scenarios.get(), point);
            crashes += trial.crashedAt() == null ? 0 : 1;
            unknowns += trial.unknowns();
            trial.differencesFrom(undisturbed)
                    .forEach(difference -> findings.add(
                            "Crash " + requireNonNullElse(trial.crashedAt(), "not reached") + ": " + difference));
        }
        return new Report(undisturbed.result(), crashes, unknowns, List.copyOf(findings));
    }
}
