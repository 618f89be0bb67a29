package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Mailbox;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.EventType;
import dev.agentharness.loop.RequestTopic;
import dev.agentharness.loop.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class MailboxTest extends OnEveryStore {
    private static final Topic<String> NOTES = Topic.of("reader", "note", String.class);
    private static final Topic<Integer> COUNTS = Topic.of("reader", "count", Integer.class);

    private static RequestTopic<String, String> topic(String role, Effect effect) {
        return RequestTopic.of(role, "job", String.class, String.class, effect).withTimeout(Duration.ofHours(1));
    }

    private RunHandle<String> start(String role, String id, RunContext.Body<?> body) {
        RunHandle<String> run = runtime.start(
                Flow.of(role, String.class, String.class, (in, context) -> String.valueOf(body.run(context))),
                "",
                RunOptions.id(id));
        run.result();
        return run;
    }

    private static RunResult<String> ended(RunHandle<String> run) {
        eventually(() -> run.status() == RunStatus.COMPLETED || run.status() == RunStatus.FAILED);
        return run.result();
    }

    private void assertNothingToServe(RequestTopic<String, String> jobs) {
        RunHandle<String> worker =
                start("worker", "w", run -> jobs.serve(run, "job", Duration.ZERO, (job, own) -> write(own, "work")));
        assertThat(ended(worker).output()).isEqualTo("false");
    }

    @Test
    void messagesWaitInOrderUntilTheirTypeIsExpectedAndOutliveTheirSender() {
        start("sender", "s", run -> {
                    NOTES.send(run, "first", "a");
                    NOTES.send(run, "second", "b");
                    COUNTS.send(run, "third", 3);
                    return "";
                })
                .delete();
        Flow<String, String> stranger = Flow.of(
                "reader",
                String.class,
                String.class,
                (in, run) -> NOTES.receive(run, "note", Duration.ZERO).toString());
        assertThat(runtime.run(stranger, "", RunOptions.id("x").caller("other", "eve"))
                        .output())
                .isEqualTo("Optional.empty");
        assertThat(start(
                                "reader",
                                "r",
                                run -> COUNTS.receive(run, "count", DAYS)
                                                .orElseThrow()
                                                .message()
                                        + NOTES.receive(run, "one", DAYS)
                                                .orElseThrow()
                                                .message()
                                        + NOTES.receive(run, "two", DAYS)
                                                .orElseThrow()
                                                .message()
                                        + NOTES.receive(run, "none", Duration.ZERO))
                        .result()
                        .output())
                .isEqualTo("3abOptional.empty");
        assertThat(start("outsider", "o", run -> NOTES.receive(run, "note", DAYS))
                        .result()
                        .reason()
                        .code())
                .isEqualTo("NOT_A_MEMBER");
    }

    @Test
    void idleMembersTakeTurnsAndAPausedOneIsPassedBy() {
        RequestTopic<String, String> jobs = topic("worker", Effect.READ_ONLY);
        RunContext.Body<?> member = run -> {
            for (int n = 0; ; n++) {
                jobs.serve(run, "job-" + n, DAYS, (job, own) -> own.runId());
            }
        };
        Stream.of("paused", "a", "b").forEach(id -> {
            clock.advance(Duration.ofSeconds(1));
            start("worker", id, member);
        });
        runtime.handle("paused").pause();

        assertThat(runtime.pending(RunFilter.all()).items()).isEmpty();
        List<String> servedBy = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            clock.advance(Duration.ofSeconds(1));
            servedBy.add(ended(start("asker", "q" + i, run -> jobs.request(run, "ask", "job")))
                    .output());
            runtime.handle(servedBy.get(i)).result();
        }
        assertThat(servedBy).containsExactly("a", "b", "a", "b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pause", "cancel"})
    void aMemberIsPassedByBeforeItsOwnerHasActedOnTheCommand(String command) {
        Gate gate = new Gate();
        RunHandle<String> stopping = runtime.start(
                Flow.of(
                        "reader",
                        String.class,
                        String.class,
                        (in, run) -> parallel(
                                        run,
                                        branch -> note(branch, "note"),
                                        branch -> branch.step(
                                                "busy", Effect.AT_MOST_ONCE, String.class, step -> gate.pass()))
                                .toString()),
                "");
        try {
            gate.awaitReached();
            eventually(() -> stopping.history().stream().anyMatch(event -> event.type() == EventType.ASKED));
            assertThat(command.equals("pause") ? stopping.pause() : stopping.cancel())
                    .isTrue();
            send("a");
            assertThat(start("reader", "other", run -> note(run, "note"))
                            .result()
                            .output())
                    .isEqualTo("a");
        } finally {
            gate.open();
        }
    }

    @Test
    void racingMembersOnTwoReplicasEachGetDifferentMessages() {
        Flow<String, String> reader = Flow.of("reader", String.class, String.class, (in, run) -> {
            for (int n = 0; ; n++) {
                String note =
                        NOTES.receive(run, "note-" + n, DAYS).orElseThrow().message();
                run.step("use-" + n, Effect.AT_MOST_ONCE, Boolean.class, step -> done.add(note));
            }
        });
        Flow<String, String> sender = Flow.of("sender", String.class, String.class, (note, run) -> {
            NOTES.send(run, "send", note);
            return "";
        });
        List<HarnessRuntime> replicas = List.of(runtime, another(builder -> builder));
        List<String> notes = IntStream.range(0, 60).mapToObj(String::valueOf).toList();
        for (int i = 0; i < notes.size(); i++) {
            replicas.get(i % 2).start(sender, notes.get(i));
            if (i % 15 == 0) {
                replicas.get(i % 2).start(reader, "");
            }
        }
        eventually(() -> done.size() >= notes.size());
        assertThat(done).containsExactlyInAnyOrderElementsOf(notes);
    }

    @Test
    void anUnclaimedRequestIsWithdrawnFallsBackAndOpensTheBreaker() {
        RequestTopic<String, String> jobs =
                topic("worker", Effect.AT_MOST_ONCE).withTimeout(Duration.ZERO).withFallback((job, run) -> "by hand");
        for (int i = 0; i < 6; i++) {
            RunHandle<String> asker = start("asker", "q" + i, run -> jobs.request(run, "ask", "job"));
            assertThat(ended(asker).output()).isEqualTo("by hand");
            assertThat(asker.history())
                    .filteredOn(event -> event.type() == EventType.STEP_FAILED)
                    .extracting(event -> event.detail().at("/failure/code").asString())
                    .containsExactly(i < 5 ? Mailbox.UNCLAIMED : "CIRCUIT_OPEN");
        }
        assertNothingToServe(jobs);
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_ONLY", "AT_MOST_ONCE"})
    void aSlowMemberIsGivenUpOnForAReadAndWaitedForOnAWrite(Effect effect) {
        RequestTopic<String, String> jobs = topic("worker", effect).withFallback((job, run) -> "fallback");
        RunHandle<String> worker =
                start("worker", "w", run -> jobs.serve(run, "job", DAYS, (job, own) -> ask(own, "slow")));
        RunHandle<String> asker = start("asker", "q", run -> jobs.request(run, "ask", "job"));
        request("job/handle/slow");
        // The question shows before its run rests, and until then the jump would count as active time.
        assertThat(worker.result().status()).isEqualTo(RunStatus.WAITING);
        clock.advance(Duration.ofHours(2));
        assertThat(asker.result().status())
                .isEqualTo(effect == Effect.READ_ONLY ? RunStatus.COMPLETED : RunStatus.WAITING);
        answer("job/handle/slow", "member");
        assertThat(ended(worker).output()).isEqualTo("true");
        assertThat(ended(asker).output()).isEqualTo(effect == Effect.READ_ONLY ? "fallback" : "member");
    }

    @Test
    void aHandlerThatFailsAfterAWriteRefusesNothing() {
        RequestTopic<String, String> jobs =
                topic("worker", Effect.AT_MOST_ONCE).withFallback((job, run) -> write(run, "again"));
        AtomicBoolean broken = new AtomicBoolean(true);
        RunHandle<String> worker = start(
                "worker",
                "w",
                run -> jobs.serve(run, "job", DAYS, (job, own) -> {
                    write(own, "work");
                    if (broken.getAndSet(false)) {
                        throw new IOException("down");
                    }
                    return "member";
                }));
        RunHandle<String> asker = start("asker", "q", run -> jobs.request(run, "ask", "job"));
        assertThat(ended(worker).status()).isEqualTo(RunStatus.FAILED);
        worker.resume();
        assertThat(ended(asker).output()).isEqualTo("member");
        assertThat(done).containsExactly("work");
    }

    @Test
    void theRequestOfACancelledSenderIsNotServed() {
        RequestTopic<String, String> jobs = topic("worker", Effect.AT_MOST_ONCE);
        start("asker", "q", run -> jobs.request(run, "ask", "job")).cancel();
        assertNothingToServe(jobs);
    }

    @Test
    void norIsItServedBeforeTheSendersOwnerHasActedOnTheCancel() throws InterruptedException {
        RequestTopic<String, String> jobs = topic("worker", Effect.AT_MOST_ONCE);
        Semaphore hold = new Semaphore(0);
        RunHandle<String> asker = runtime.start(
                flow(run -> parallel(
                        run,
                        branch -> jobs.request(branch, "ask", "job"),
                        branch -> branch.step("busy", Effect.AT_MOST_ONCE, String.class, step -> {
                            done.add("busy");
                            hold.acquire();
                            return "";
                        }))),
                "");
        eventually(() ->
                done.contains("busy") && asker.history().stream().anyMatch(event -> event.type() == EventType.ASKED));
        asker.cancel();
        try {
            assertNothingToServe(jobs);
        } finally {
            hold.release();
        }
    }

    /** The clock stands still, so no timeout can be what ends it. */
    @Test
    void aCycleOfWaitsIsReportedWithItsMembers() {
        RequestTopic<String, String> toEditor =
                topic("editor", Effect.READ_ONLY).withFallback((job, run) -> "hidden");
        RequestTopic<String, String> toChecker = topic("checker", Effect.READ_ONLY);
        RequestTopic<String, String> toWriter = topic("writer", Effect.READ_ONLY);
        start("editor", "ed", run -> toEditor.serve(run, "job", DAYS, (job, own) -> toChecker.request(own, "ask", "")));
        start(
                "checker",
                "che",
                run -> toChecker.serve(run, "job", DAYS, (job, own) -> toWriter.request(own, "ask", "")));
        Reason reason = ended(start("writer", "wri", run -> toEditor.request(run, "ask", "")))
                .reason();
        assertThat(reason.code()).isEqualTo(Mailbox.DEADLOCK);
        assertThat(reason.message())
                .contains(
                        "\"wri\" (writer) for \"ed\"", "\"ed\" (editor) for \"che\"", "\"che\" (checker) for \"wri\"");
    }

    @Test
    void itIsNoDeadlockWhileAnotherMemberMayStillHelpAndIsOneOnceThatEnds() {
        RequestTopic<String, String> peers = topic("peer", Effect.READ_ONLY);
        RunContext.Body<?> member = run -> run.runId().equals("free")
                ? Topic.of("peer", "stop", String.class).receive(run, "stop", Duration.ofMinutes(1))
                : peers.request(run, "ask", "");
        start("peer", "free", member);
        RunHandle<String> asker = start("peer", "asker", member);
        assertThat(asker.result().reason().kind()).isEqualTo(Reason.Kind.MESSAGE);
        clock.advance(Duration.ofMinutes(2));
        assertThat(ended(asker).reason().code()).isEqualTo(Mailbox.DEADLOCK);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cancel", "delete", "finish"})
    void aCycleIsFoundHoweverTheLastFreeMemberGoes(String how) {
        RequestTopic<String, String> peers = topic("peer", Effect.READ_ONLY);
        RunContext.Body<?> member = run -> run.runId().equals("free")
                ? peers.serve(run, "job", Duration.ZERO, (job, own) -> "") + ask(run, "stop")
                : peers.request(run, "ask", "");
        RunHandle<String> free = start("peer", "free", member);
        RunHandle<String> asker = start("peer", "asker", member);
        switch (how) {
            case "cancel" -> free.cancel();
            case "delete" -> free.delete();
            default -> answer("stop", "now");
        }
        assertThat(ended(asker).reason().code()).isEqualTo(Mailbox.DEADLOCK);
    }

    @Test
    void itIsNoDeadlockWhileAMemberIsPaused() {
        RequestTopic<String, String> peers = topic("peer", Effect.READ_ONLY);
        RunContext.Body<?> member = run -> run.runId().equals("free")
                ? peers.serve(run, "job", DAYS, (job, own) -> "served")
                : peers.request(run, "ask", "");
        RunHandle<String> free = start("peer", "free", member);
        free.pause();
        RunHandle<String> asker = start("peer", "asker", member);
        free.resume();
        assertThat(ended(asker).output()).isEqualTo("served");
    }

    @Test
    void anOpenRequestThatMayWriteIsAnOpenWrite() {
        RequestTopic<String, String> jobs = topic("worker", Effect.AT_MOST_ONCE);
        start("worker", "w", run -> jobs.serve(run, "job", DAYS, (job, own) -> write(own, "work") + ask(own, "slow")));
        RunHandle<String> asker = start("asker", "q", run -> jobs.request(run, "ask", "job"));
        request("job/handle/slow");
        assertThatThrownBy(() -> asker.fork(asker.history().size(), "fork")).hasMessageContaining("has no outcome");
        asker.cancel();
        assertThat(asker.result().reason().message()).contains("not known whether the write");
    }

    @Test
    void aForkOfAMemberDoesNotReplyInItsPlace() {
        RequestTopic<String, String> jobs = topic("worker", Effect.READ_ONLY);
        RunHandle<String> worker = start(
                "worker",
                "w",
                run -> jobs.serve(run, "job", DAYS, (job, own) -> own.runId().equals("w") ? ask(own, "slow") : "fork"));
        RunHandle<String> asker = start("asker", "q", run -> jobs.request(run, "ask", "job"));
        request("job/handle/slow");
        assertThat(worker.fork(worker.history().size(), "fork").result().output())
                .isEqualTo("true");
        answer("job/handle/slow", "member");
        assertThat(ended(asker).output()).isEqualTo("member");
    }

    private void send(String note) {
        start("sender", "send-" + note, run -> {
            NOTES.send(run, "send", note);
            return "";
        });
    }

    private static String note(RunContext run, String step) {
        return NOTES.receive(run, step, DAYS).map(Topic.Received::message).orElse("nothing");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRenamedReceiveGetsItsMessageOnceWheneverItWasSent(boolean beforeTheResume) {
        AtomicBoolean deployed = new AtomicBoolean();
        RunHandle<String> reader =
                start("reader", "r", run -> note(run, deployed.get() ? "new" : "old") + note(run, "next"));
        deployed.set(true);
        clock.advance(Duration.ofSeconds(1));
        if (beforeTheResume) {
            send("a");
            assertThat(reader.result().reason().kind()).isEqualTo(Reason.Kind.CHANGED_CODE);
        }
        resumeChanged(reader);
        if (!beforeTheResume) {
            send("a");
        }
        assertThat(reader.result().reason().path()).isEqualTo("next");
        send("b");
        assertThat(reader.result().output()).isEqualTo("ab");
    }

    @Test
    void aReceiveThatIsAddedInFrontTakesTheMessageAndTheOldOneListensAgain() {
        AtomicBoolean deployed = new AtomicBoolean();
        RunHandle<String> reader =
                start("reader", "r", run -> (deployed.get() ? note(run, "added") : "") + note(run, "old"));
        deployed.set(true);
        send("a");
        assertThat(resumeChanged(reader).reason().path()).isEqualTo("old");
        send("b");
        assertThat(reader.result().output()).isEqualTo("ab");
    }

    @Test
    void aDroppedReceiveTakesNoMessageFromOtherMembersAndAKeptOneKeepsItsDeadline() {
        AtomicBoolean deployed = new AtomicBoolean();
        RunContext.Body<?> member =
                run -> deployed.get() && run.runId().equals("dropped") ? ask(run, "other") : note(run, "note");
        RunHandle<String> dropped = start("reader", "dropped", member);
        deployed.set(true);
        resumeChanged(dropped);
        send("a");
        assertThat(start("reader", "other", member).result().output()).isEqualTo("a");

        RunHandle<String> kept = start("reader", "kept", member);
        clock.advance(DAYS.minusHours(1));
        assertThat(resumeChanged(kept).status()).isEqualTo(RunStatus.WAITING);
        clock.advance(Duration.ofHours(1));
        assertThat(kept.result().output()).isEqualTo("nothing");
    }
}
