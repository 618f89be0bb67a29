package dev.agentharness.testkit.eval;

import dev.agentharness.core.Caller;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.error.HarnessException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Scores versions of an agent on a data set. Immutable. Each output and each score is a stored run, so the same call
 * after a crash does only what is left.
 *
 * @param <O> the output that is scored
 */
public final class Evaluation<O> {
    /** {@code done} counts the cases that an earlier call finished, too. */
    public record Progress(String version, int done, int total, CaseResult latest) {}

    record Settings<O>(List<Scorer<O>> scorers, Caller caller, boolean retryFailed, String code) {
        String fingerprint() {
            return Fingerprint.of(
                    code,
                    caller.tenant(),
                    caller.user(),
                    caller.roles().stream().sorted().toList());
        }
    }

    private final DataSet data;
    private final Settings<O> settings;
    private final int concurrency;
    private final Consumer<Progress> listener;

    private Evaluation(Builder<O> from) {
        data = from.data;
        settings = new Settings<>(
                List.copyOf(from.scorers),
                from.caller,
                from.retryFailed,
                from.code == null ? Fingerprint.ofCode() : from.code);
        concurrency = from.concurrency;
        listener = from.listener;
    }

    /** The class is there to give the scorers their type. For a generic one, use {@link #builder(DataSet, Scorer)}. */
    public static <O> Builder<O> builder(DataSet data, Class<O> output) {
        return new Builder<>(data);
    }

    public static <O> Builder<O> builder(DataSet data, Scorer<O> scorer) {
        return new Builder<O>(data).scorer(scorer);
    }

    /** Blocks until every case has ended or come to rest. An input of the wrong type is refused before any case runs. */
    public Report run(HarnessRuntime runtime, Version<?, O> version) {
        return execute(version.label(), prepare(runtime, version, new Semaphore(concurrency)));
    }

    /** Runs one version and then the other. */
    public Comparison compare(HarnessRuntime runtime, Version<?, O> baseline, Version<?, O> candidate) {
        if (baseline.label().equals(candidate.label())) {
            throw new IllegalArgumentException("Both versions have the label \"" + baseline.label() + "\".");
        }
        Semaphore places = new Semaphore(concurrency);
        List<Callable<CaseResult>> before = prepare(runtime, baseline, places);
        List<Callable<CaseResult>> after = prepare(runtime, candidate, places);
        return new Comparison(execute(baseline.label(), before), execute(candidate.label(), after));
    }

    private <I> List<Callable<CaseResult>> prepare(HarnessRuntime runtime, Version<I, O> version, Semaphore places) {
        return data.cases().stream()
                .map(new CaseRunner<>(runtime, settings, version, places)::prepare)
                .toList();
    }

    private Report execute(String label, List<Callable<CaseResult>> work) {
        ExecutorService pool = Executors.newFixedThreadPool(concurrency);
        try {
            CompletionService<CaseResult> finished = new ExecutorCompletionService<>(pool);
            List<Future<CaseResult>> futures =
                    work.stream().map(finished::submit).toList();
            for (int done = 1; done <= futures.size(); done++) {
                listener.accept(new Progress(
                        label, done, futures.size(), finished.take().get()));
            }
            List<CaseResult> results = new ArrayList<>();
            for (Future<CaseResult> future : futures) {
                results.add(future.get());
            }
            return new Report(
                    label, settings.scorers().stream().map(Scorer::name).toList(), results);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw interrupted(e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        } finally {
            pool.shutdownNow();
        }
    }

    static HarnessException interrupted(@Nullable Throwable cause) {
        return new HarnessException(
                "EVALUATION_INTERRUPTED", "The evaluation was interrupted. Run it again to carry on.", cause);
    }

    /** Needs at least one scorer. */
    public static final class Builder<O> {
        private final DataSet data;
        private final List<Scorer<O>> scorers = new ArrayList<>();
        private int concurrency = 4;
        private Consumer<Progress> listener = progress -> {};
        private Caller caller = Caller.ANONYMOUS;
        private boolean retryFailed;
        private @Nullable String code;

        private Builder(DataSet data) {
            this.data = data;
        }

        public Builder<O> scorer(Scorer<O> scorer) {
            if (scorers.stream().anyMatch(other -> other.name().equals(scorer.name()))) {
                throw new IllegalArgumentException("Two scorers are named \"" + scorer.name() + "\".");
            }
            scorers.add(scorer);
            return this;
        }

        /** How many outputs and scores are worked on at a time. By default 4. */
        public Builder<O> concurrency(int value) {
            if (value < 1) {
                throw new IllegalArgumentException("concurrency must be at least 1, not " + value);
            }
            concurrency = value;
            return this;
        }

        /** Called after each case, on the thread that runs the evaluation. */
        public Builder<O> onProgress(Consumer<Progress> value) {
            listener = value;
            return this;
        }

        public Builder<O> caller(Caller value) {
            caller = value;
            return this;
        }

        /** Resumes, once, the runs that had failed before, as after a provider's outage. */
        public Builder<O> retryFailed() {
            retryFailed = true;
            return this;
        }

        /** Stands in for the digest of the class path: results are kept over changes of code until this changes. */
        public Builder<O> codeRevision(String value) {
            code = value;
            return this;
        }

        public Evaluation<O> build() {
            if (scorers.isEmpty()) {
                throw new IllegalStateException("An evaluation needs a scorer. Call scorer(...) on the builder.");
            }
            return new Evaluation<>(this);
        }
    }
}
