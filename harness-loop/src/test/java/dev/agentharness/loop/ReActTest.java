package dev.agentharness.loop;

import static dev.agentharness.testkit.ScriptedModel.text;
import static dev.agentharness.testkit.ScriptedModel.together;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.Subscription;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.Routing;
import dev.agentharness.skills.Approval;
import dev.agentharness.skills.Skill;
import dev.agentharness.testkit.CrashSweep;
import dev.agentharness.testkit.ScriptedModel;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReActTest extends LoopFixture {
    private RunResult<String> run(UnaryOperator<Agent.Builder> settings, ScriptedModel model) {
        try (model) {
            return runtime.run(settings.apply(Agent.builder("a").model(model)).build(), "Go");
        }
    }

    @Test
    void readsRunTogetherAndWritesInTheModelsOrder() {
        CyclicBarrier together = new CyclicBarrier(3);
        Skill<Key, String> read = skill(
                "read",
                Effect.READ_ONLY,
                (in, context) -> together.await(1, TimeUnit.MINUTES) >= 0 ? in.key() + world : "");
        ScriptedModel model = ScriptedModel.of(
                together(
                        call("write", "1"),
                        call("read", "a"),
                        call("read", "b"),
                        call("read", "c"),
                        call("write", "2")),
                text("Done."));

        run(agent -> agent.skills(read, writing(world)), model).output();

        assertThat(model.requests().get(1).messages())
                .extracting(Message::text)
                .endsWith("wrote 1", "a[1]", "b[1]", "c[1]", "wrote 2");
    }

    @Test
    void repeatsAndCyclesStallButPollingThatChangesGoesOn() {
        Skill<Key, String> poll =
                skill("poll", Effect.READ_ONLY, (in, context) -> world.add("") ? world.size() + "%" : "");

        assertThat(run(
                                agent -> agent.skills(echo()),
                                ScriptedModel.of(call("echo", "a"), call("echo", "a"), call("echo", "a")))
                        .reason()
                        .code())
                .isEqualTo("STALLED");
        assertThat(run(
                                agent -> agent.skills(echo()),
                                ScriptedModel.of(
                                        call("echo", "a"), call("echo", "b"), call("echo", "a"), call("echo", "b")))
                        .reason()
                        .code())
                .isEqualTo("STALLED");
        assertThat(run(
                                agent -> agent.skills(poll),
                                ScriptedModel.of(
                                        call("poll", "a"),
                                        call("poll", "a"),
                                        call("poll", "a"),
                                        call("poll", "a"),
                                        text("Ready.")))
                        .output())
                .isEqualTo("Ready.");
    }

    @Test
    void threeFailuresInARowWithdrawASkill() {
        ScriptedModel model = ScriptedModel.of(
                call("broken", "1"), call("broken", "2"), call("broken", "3"), call("broken", "4"), text("Sorry."));

        run(agent -> agent.skills(refusing(), echo()), model).output();

        assertThat(model.requests())
                .extracting(request -> request.tools().size())
                .containsExactly(2, 2, 2, 1, 1);
        assertThat(last(model.requests().get(3))).contains("withdrawn");
        assertThat(last(model.requests().get(4))).contains("no skill");
    }

    @ParameterizedTest
    @CsvSource({
        "FLAG,READ_ONLY,guess 1~Warning",
        "RETRY,READ_ONLY,guess 2",
        "FALLBACK,READ_ONLY,k",
        "RETRY,AT_MOST_ONCE,guess 1~Warning"
    })
    void aDoubtfulResultIsFlaggedOrWhereSafeTriedAgain(Agent.LowConfidence action, Effect effect, String seen) {
        Skill<Key, String> guess = skill("guess", effect, (in, context) -> {
            world.add("");
            context.confidence(0.4 * world.size());
            return "guess " + world.size();
        });
        ScriptedModel model = ScriptedModel.of(call("guess", "k"), text("Done."));

        run(agent -> agent.skills(guess.withFallback(echo())).confidence(0.7, action), model)
                .output();

        assertThat(last(model.requests().get(1)).split(":", -1)[0]).isEqualTo(seen.replace('~', '\n'));
    }

    @Test
    void guardsBlockRewriteOrAskAgain() {
        Guard noDigits = (text, step) -> Guard.rewrite(text.replaceAll("\\d", "#"));
        Guard polite = (text, step) -> text.contains("please") ? Guard.pass() : Guard.askAgain("Say please");
        assertThat(run(agent -> agent.inputGuard((text, step) -> Guard.block("off topic")), ScriptedModel.of())
                        .reason()
                        .code())
                .isEqualTo("BLOCKED");

        try (ScriptedModel model = ScriptedModel.of(text("No"), text("Call 555, please"))) {
            RunHandle<String> run = runtime.start(
                    Agent.builder("a")
                            .model(model)
                            .inputGuard(polite)
                            .inputGuard(noDigits)
                            .outputGuard(polite)
                            .outputGuard(noDigits)
                            .build(),
                    "Help");
            run.result();
            List<EventType> heard = new CopyOnWriteArrayList<>();
            Subscription events = run.events(0, event -> heard.add(event.type()));
            answer("Card 42, please");

            assertThat(run.result().output()).isEqualTo("Call ###, please");
            events.catchUp();
            assertThat(model.requests())
                    .extracting(LoopFixture::last)
                    .satisfiesExactly(
                            first -> assertThat(first).isEqualTo("Card ##, please"),
                            second -> assertThat(second).contains("Say please"));
            assertThat(heard).contains(EventType.RUN_COMPLETED).doesNotContain(EventType.TEXT_DELTA);
        }
    }

    @Test
    void aUsersOwnStrategyReadsTheContextAndNeverLeavesACallUnanswered() {
        Strategy lookOnce = new Strategy() {
            @Override
            public <O> O run(AgentRun<O> agent) {
                agent.execute(agent.turn(true).calls());
                agent.turn(true);
                agent.tell(agent.context().goal().text()
                        + agent.context().observations().get(0).text()
                        + agent.context().turnsLeft()
                        + agent.consult("tone", Routing.Purpose.PLAN, "Tone?", Key.class)
                                .key());
                return agent.answer();
            }
        };
        ScriptedModel model = ScriptedModel.of(
                call("echo", "a"), call("write", "ignored"), ScriptedModel.json(new Key("warm")), text("Done."));

        assertThat(run(agent -> agent.skills(echo(), writing(world)).strategy(lookOnce), model)
                        .output())
                .isEqualTo("Done.");
        assertThat(last(model.requests().get(3))).isEqualTo("Goa10warm");
        assertThat(model.requests()).allSatisfy(LoopFixture::assertValid);
        assertThat(world).isEmpty();
    }

    @Test
    void directAndReActPassTheCrashSweep() {
        assertThat(CrashSweep.verify(() -> CrashSweep.scenario(
                                Agent.builder("a")
                                        .model(ScriptedModel.of(text("{}"), ScriptedModel.json(new Amount(3))))
                                        .skills(echo())
                                        .strategy(Strategy.direct())
                                        .build(Amount.class),
                                "Go"))
                        .undisturbed()
                        .output())
                .isEqualTo(new Amount(3));
        assertThat(CrashSweep.verify(() -> {
                            List<String> own = new CopyOnWriteArrayList<>();
                            ScriptedModel model = ScriptedModel.of(
                                    together(
                                            call("echo", "a"),
                                            call("echo", "b"),
                                            call("write", "1"),
                                            call("write", "2")),
                                    text("Done."));
                            Agent<String> agent = Agent.builder("a")
                                    .model(model)
                                    .skills(
                                            echo(),
                                            writing(own)
                                                    .withApproval(in -> in.key().equals("2")))
                                    .build();
                            return CrashSweep.scenario(agent, "Go")
                                    .with(RunOptions.id("r").conversation("chat"))
                                    .observing(() -> List.copyOf(own))
                                    .answering(request -> Approval.approve());
                        })
                        .undisturbed()
                        .output())
                .isEqualTo("Done.");
    }
}
