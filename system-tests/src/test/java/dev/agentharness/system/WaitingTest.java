package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Page;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.error.StepFailedException;
import jakarta.validation.constraints.NotBlank;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaitingTest extends OnEveryStore {
    record Review(boolean approved, @NotBlank String comment) {
        public boolean isRejected() {
            return !approved;
        }
    }

    @Test
    void aRunGoesOnAtItsQuestionWithTheReplyAndRepeatsNothing() {
        RunHandle<String> run =
                runtime.start(flow(r -> write(r, "before") + ask(r, "one") + write(r, "between") + ask(r, "two")), "");
        assertThat(run.result().reason())
                .extracting(Reason::kind, Reason::path)
                .containsExactly(Reason.Kind.ANSWER, "one");

        answer("one", "-1-");
        assertThat(run.result().reason().path()).isEqualTo("two");
        answer("two", "-2");

        assertThat(run.result().output()).isEqualTo("before-1-between-2");
        assertThat(done).containsExactly("before", "between");
    }

    @Test
    void parallelQuestionsHaveTheirOwnIdsAndTakeAnswersInAnyOrder() {
        RunHandle<String> run =
                runtime.start(flow(r -> parallel(r, b -> ask(b, "q"), b -> ask(b, "q"), b -> ask(b, "q"))), "");
        run.result();
        assertThat(runtime.pending(RunFilter.all()))
                .extracting(PendingRequest::id)
                .hasSize(3)
                .doesNotHaveDuplicates();

        Stream.of(2, 0, 1).forEach(i -> answer("p/[" + i + "]/q", "a" + i));

        assertThat(run.result().output()).isEqualTo("[a0, a1, a2]");
    }

    @Test
    void aBranchWaitsAndResumesWhileItsSiblingWorks() {
        Gate gate = new Gate();
        RunHandle<String> run = runtime.start(
                flow(r -> parallel(
                        r,
                        b -> ask(b, "q") + write(b, "w"),
                        b -> b.step("slow", Effect.READ_ONLY, String.class, step -> gate.pass()))),
                "");

        another(builder -> builder).answer(request("p/[0]/q").id(), "yes", "elsewhere");
        eventually(() -> done.contains("w"));
        assertThat(run.status()).isEqualTo(RunStatus.RUNNING);
        gate.open();

        assertThat(run.result().output()).isEqualTo("[yesw, passed]");
    }

    @Test
    void anAnswerIsValidatedAndTheFirstDecisionWins() {
        RunHandle<String> run = runtime.start(flow(r -> r.ask("review", Map.of("amount", 5), Review.class, DAYS)), "");
        String id = request("review").id();
        assertThat(request("review").arguments()).hasToString("{\"amount\":5}");

        assertThatThrownBy(() -> runtime.answer(id, Map.of("approved", "maybe"), "a"))
                .hasMessageContainingAll("approved", "comment");
        runtime.answer(id, Map.of("approved", true, "comment", " "), "a");
        assertThat(request("review").message()).contains("comment: must not be blank");
        String again = request("review").id();
        runtime.answer(again, new Review(false, "no"), "ann");

        assertThatThrownBy(() -> runtime.answer(again, new Review(true, "yes"), "bob"))
                .hasMessageContaining("not open");
        assertThat(run.result().output()).isEqualTo("Review[approved=false, comment=no]");
        assertThat(run.history())
                .anyMatch(event -> event.detail().path("by").asString("").equals("ann"));
    }

    @Test
    void anAnswerIsBoundToTheArgumentsThatWereShown() {
        AtomicInteger amount = new AtomicInteger(5);
        RunHandle<String> run =
                runtime.start(flow(r -> r.ask("pay", amount.get(), Boolean.class, DAYS) + write(r, "w")), "");
        run.result();
        amount.set(5_000);

        answer("pay", true);

        assertThat(run.result().reason().message()).contains("ask(5) but is now ask(5000)");
        assertThat(done).isEmpty();
        amount.set(5);
        assertThat(run.resume().result().output()).isEqualTo("truew");
    }

    @Test
    void aRenamedQuestionIsWithdrawnSoThatNobodyAnswersItInVain() {
        AtomicBoolean deployed = new AtomicBoolean();
        RunHandle<String> run = runtime.start(flow(r -> ask(r, deployed.get() ? "new" : "old")), "");
        run.result();
        String old = request("old").id();
        deployed.set(true);

        resumeChanged(run);
        assertThat(run.pending()).extracting(PendingRequest::path).containsExactly("new");
        assertThatThrownBy(() -> runtime.answer(old, "in vain", "ann")).hasMessageContaining("not open");
        answer("new", "yes");
        assertThat(run.result().output()).isEqualTo("yes");
    }

    @Test
    void aQuestionThatIsDroppedFromAScopeIsWithdrawnOnceTheScopeHasEnded() {
        AtomicBoolean deployed = new AtomicBoolean();
        Flow<String, String> inner = flow(r -> deployed.get() ? "" : ask(r, "dropped"));
        RunHandle<String> run = runtime.start(flow(r -> r.call("inner", inner, "") + ask(r, "later")), "");
        run.result();
        deployed.set(true);

        resumeChanged(run);
        assertThat(run.pending()).extracting(PendingRequest::path).containsExactly("later");
    }

    @Test
    void aKeptQuestionKeepsItsIdAndOneThatIsPutOffIsAskedAgainWithItsDeadline() {
        AtomicBoolean deployed = new AtomicBoolean();
        RunHandle<String> run = runtime.start(flow(r -> (deployed.get() ? ask(r, "added") : "") + ask(r, "old")), "");
        run.result();
        PendingRequest old = request("old");
        resumeChanged(run);
        assertThat(run.pending()).extracting(PendingRequest::id).containsExactly(old.id());

        deployed.set(true);
        clock.advance(Duration.ofDays(1));
        resumeChanged(run);
        assertThat(run.pending()).extracting(PendingRequest::path).containsExactly("added");
        answer("added", "a");
        assertThat(request("old").expiresAt()).isEqualTo(old.expiresAt());
        answer("old", "b");
        assertThat(run.result().output()).isEqualTo("ab");
    }

    @Test
    void anAnswerThatWasAcceptedStaysWithItsQuestionWhenThatIsPutOff() {
        AtomicBoolean deployed = new AtomicBoolean();
        RunHandle<String> run = runtime.start(flow(r -> (deployed.get() ? ask(r, "added") : "") + ask(r, "old")), "");
        run.result();
        deployed.set(true);
        answer("old", "b");
        assertThat(run.result().reason().kind()).isEqualTo(Reason.Kind.CHANGED_CODE);

        resumeChanged(run);
        answer("added", "a");
        assertThat(run.result().output()).isEqualTo("ab");
    }

    @Test
    void aQuestionExpiresAcrossARestartAndALateAnswerIsRefused() {
        Flow<String, String> flow = flow(r -> ask(r, "q"));
        runtime.run(flow, "", ID);
        String id = request("q").id();
        runtime.close();
        clock.advance(DAYS);

        HarnessRuntime next = another(builder -> builder.flows(flow));

        assertThatThrownBy(() -> next.answer(id, "late", "a")).hasMessageContaining("not open");
        eventually(() -> next.handle("r").status() == RunStatus.FAILED);
        assertThat(next.handle("r").result().reason().code()).isEqualTo(StepFailedException.EXPIRED);
    }

    @Test
    void anAnswerGivenInTimeCountsEvenIfItIsReadLate() {
        Flow<String, String> flow = flow(r -> ask(r, "q"));
        runtime.run(flow, "", ID);
        runtime.close();
        runtime = another(builder -> builder);
        answer("q", "in time");
        clock.advance(DAYS.multipliedBy(2));

        assertThat(another(builder -> builder).run(flow, "", ID).output()).isEqualTo("in time");
    }

    @Test
    void anyReplicaThatKnowsTheFlowCarriesOnWithTheStoredCaller() {
        Flow<String, String> flow = flow(r -> ask(r, "q")
                + r.caller().user()
                + r.caller().roles()
                + r.option("tone").orElseThrow());
        runtime.run(flow, "", ID.caller(Caller.of("acme", "ann", "admin")).option("tone", "!"));
        runtime.close();
        runtime = another(builder -> builder);
        answer("q", "hi ");
        assertThat(runtime.handle("acme", "r").result(Duration.ofMillis(100)).status())
                .isEqualTo(RunStatus.RUNNING);

        another(builder -> builder.flows(flow));

        assertThat(runtime.handle("acme", "r").result().output().asString()).isEqualTo("hi ann[admin]!");
    }

    @Test
    void aSleepIsDurableAndIsNotActiveTime() {
        RunHandle<String> run = runtime.start(
                flow(r -> {
                    r.sleep("nap", DAYS);
                    return write(r, "w");
                }),
                "");
        assertThat(run.result().reason().kind()).isEqualTo(Reason.Kind.TIMER);

        clock.advance(DAYS);

        eventually(() -> done.contains("w"));
        assertThat(run.result().output()).isEqualTo("w");
    }

    @Test
    void waitingRunsHoldNoThreadAndNoPlaceUnderTheCap() {
        HarnessRuntime small = another(builder -> builder.maxActiveRuns(1));
        Flow<String, String> flow = flow(r -> ask(r, "q"));
        int threads = Thread.activeCount();
        for (int i = 0; i < 150; i++) {
            assertThat(small.run(flow, "").status()).isEqualTo(RunStatus.WAITING);
        }

        assertThat(Thread.activeCount()).isLessThan(threads + 20);
        Page<PendingRequest> first = small.pending(RunFilter.all());
        assertThat(small.pending(RunFilter.all().after(first.next().orElseThrow())))
                .hasSize(50)
                .doesNotContainAnyElementsOf(first);
    }
}
