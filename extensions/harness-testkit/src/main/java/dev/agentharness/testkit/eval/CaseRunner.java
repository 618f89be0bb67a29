package dev.agentharness.testkit.eval;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;

/** Takes one version through single cases: a run for the output, and then a run for each score. Thread-safe. */
final class CaseRunner<I, O> {
    private final HarnessRuntime runtime;
    private final Caller caller;
    private final boolean retryFailed;
    private final Semaphore places;
    private final Flow<I, O> answering;
    private final Map<String, Flow<Scorer.Sample, Score>> scoring = new LinkedHashMap<>();

    CaseRunner(HarnessRuntime runtime, Evaluation.Settings<O> settings, Version<I, O> version, Semaphore places) {
        this.runtime = runtime;
        this.caller = settings.caller();
        this.retryFailed = settings.retryFailed();
        this.places = places;
        // Any flow of a name may carry on that name's runs, so each version and scorer needs a name of its own.
        String name = "eval-" + Fingerprint.of(settings.fingerprint(), version.fingerprint());
        Flow<I, O> flow = version.flow();
        answering = Flow.of(
                name, flow.inputType(), flow.outputType(), bounded((input, run) -> run.call("case", flow, input)));
        for (Scorer<O> scorer : settings.scorers()) {
            scoring.put(
                    scorer.name(),
                    Flow.of(
                            name + "-" + scorer.fingerprint(),
                            Scorer.Sample.class,
                            Score.class,
                            bounded(scorer.body(flow.outputType()))));
        }
    }

    /** The bound is inside the flows, because the runtime also takes up interrupted and answered runs by itself. */
    private <A, B> Flow.Body<A, B> bounded(Flow.Body<A, B> body) {
        return (input, run) -> {
            places.acquire();
            try {
                return body.run(input, run);
            } finally {
                places.release();
            }
        };
    }

    /** Checks the case's input now, and returns the work. */
    Callable<CaseResult> prepare(Case example) {
        try {
            I input = answering.inputType().parse(example.input().toString());
            return () -> withinLimits(example, input);
        } catch (InvalidValueException e) {
            throw DataSet.invalid(
                    "The input of case \"" + example.id() + "\" is not a valid " + answering.inputType() + ": "
                            + e.getMessage(),
                    e);
        }
    }

    private CaseResult evaluate(Case example, I input) {
        RunResult<O> answer = settle(answering, input, Fingerprint.of(example.id(), example.input()));
        if (answer.status() != RunStatus.COMPLETED) {
            CaseResult.Outcome outcome =
                    CaseResult.Outcome.valueOf(answer.status().name());
            return new CaseResult(example, outcome, answer.id(), null, Map.of(), problem(answer), answer.spend());
        }
        Scorer.Sample sample = new Scorer.Sample(example, answering.outputType().toTree(answer.output()));
        Map<String, Score> scores = new HashMap<>();
        List<String> problems = new ArrayList<>();
        scoring.forEach((name, flow) -> {
            RunResult<Score> score = settle(flow, sample, Fingerprint.of(sample));
            if (score.status() == RunStatus.COMPLETED) {
                scores.put(name, score.output());
            } else {
                problems.add(name + ": " + problem(score));
            }
        });
        CaseResult.Outcome outcome = problems.isEmpty() ? CaseResult.Outcome.SCORED : CaseResult.Outcome.SCORER_FAILED;
        return new CaseResult(
                example, outcome, answer.id(), sample.output(), scores, String.join("; ", problems), answer.spend());
    }

    /** The run executes on the runtime's threads, so interrupting an evaluation fails none of its runs. */
    private <A, B> RunResult<B> settle(Flow<A, B> flow, A input, String key) {
        String id = flow.name() + "-" + key;
        boolean retry = retryFailed
                && runtime.find(caller.tenant(), id)
                        .filter(known -> known.status() == RunStatus.FAILED)
                        .isPresent();
        RunHandle<B> handle = runtime.start(flow, input, RunOptions.id(id).caller(caller));
        RunResult<B> result = (retry ? handle.resume() : handle).result();
        if (result.status() == RunStatus.RUNNING) {
            throw Evaluation.interrupted(null);
        }
        return result;
    }

    private static String problem(RunResult<?> result) {
        return result.reason().code() + ": " + result.reason().message();
    }

    private CaseResult withinLimits(Case example, I input) {
        try {
            return evaluate(example, input);
        } catch (HarnessException e) {
            throw e.code().equals("LIMIT_EXCEEDED")
                    ? DataSet.invalid(
                            "Case \"" + example.id() + "\" is too large for this runtime. " + e.getMessage(), e)
                    : e;
        }
    }
}
