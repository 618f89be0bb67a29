package dev.agentharness.temporal;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.error.HarnessException;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Acts on runs for users' workflows. Temporal may repeat any call, so a repeat changes nothing. */
record Control(
        HarnessRuntime runtime,
        Map<String, BiConsumer<HarnessRuntime, RunId>> starters,
        @Nullable BiFunction<PendingRequest, String, ?> answers)
        implements ControlActivities {
    private static final int MOST_REQUESTS = 100;

    static String queue(String fleet) {
        return fleet + "-control";
    }

    @Override
    public void start(RunId run, String flow) {
        BiConsumer<HarnessRuntime, RunId> starter = starters.get(flow);
        if (starter == null) {
            // Retried, because another worker may be newer than this one.
            throw Failures.notSetUp("inputs(...) for the flow \"" + flow + "\"");
        }
        Failures.run(() -> {
            // The input may have changed or gone since an earlier attempt looked it up.
            if (runtime.find(run.tenant(), run.id())
                    .filter(found -> found.info().flow().equals(flow))
                    .isEmpty()) {
                starter.accept(runtime, run);
            }
        });
    }

    @Override
    public RunState await(RunId run, boolean untilAsked) {
        RunState state = Failures.call(() -> new RunState(
                handle(run).status(),
                runtime
                        .pending(RunFilter.all()
                                .tenant(run.tenant())
                                .id(run.id())
                                .limit(MOST_REQUESTS))
                        .items()
                        .stream()
                        .map(PendingRequest::id)
                        .toList()));
        boolean asked = untilAsked && !state.requests().isEmpty();
        if (state.status() == RunStatus.RUNNING || (state.status() == RunStatus.WAITING && !asked)) {
            throw Failures.notYet("The run is " + state.status() + ".");
        }
        return state;
    }

    @Override
    public void answer(RunId run, String requestId, String reference, String by) {
        BiFunction<PendingRequest, String, ?> lookUp = answers;
        if (lookUp == null) {
            throw Failures.notSetUp("answers(...)");
        }
        Failures.run(() -> handle(run).pending().stream()
                .filter(request -> request.id().equals(requestId))
                .forEach(request -> answerIfOpen(requestId, lookUp.apply(request, reference), by)));
    }

    private void answerIfOpen(String requestId, Object answer, String by) {
        try {
            runtime.answer(requestId, answer, by);
        } catch (HarnessException e) {
            if (!e.code().equals("REQUEST_CLOSED")) {
                throw e;
            }
        }
    }

    @Override
    public void cancel(RunId run) {
        Failures.run(() -> handle(run).cancel());
    }

    private RunHandle<?> handle(RunId run) {
        return runtime.handle(run.tenant(), run.id());
    }
}
