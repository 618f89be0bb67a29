package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Spend;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.stats.FigureFilter;
import dev.agentharness.core.stats.Figures;
import dev.agentharness.core.stats.Mark;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.Briefing;
import dev.agentharness.loop.Checking;
import dev.agentharness.loop.Plan;
import dev.agentharness.loop.Planning;
import dev.agentharness.loop.Strategy;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.ScriptedModel;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class FiguresTest extends OnEveryStore {
    record Key(String key) {}

    private static final Skill<Key, String> GOOD =
            Skill.of(SkillSpec.of("good", "Works", Effect.READ_ONLY), Key.class, String.class, (in, context) -> {
                Thread.sleep(5);
                context.report(Spend.ofCall(3, 4, new BigDecimal("0.0000015")));
                return "fine";
            });
    private static final Skill<Key, String> BAD =
            Skill.of(SkillSpec.of("bad", "Fails", Effect.READ_ONLY), Key.class, String.class, (in, context) -> {
                throw new RefusedException("down");
            });

    private Figures week() {
        return runtime.figures(FigureFilter.since(clock.instant().minus(Duration.ofDays(7))));
    }

    private static ScriptedModel.Turn call(String skill) {
        return ScriptedModel.call(skill, new Key("k"));
    }

    @Test
    void countsSkillsModelsFlowsAndStallsWithinThePeriod() {
        ChatModel down = (request, context) -> {
            throw new ModelException(ModelException.Kind.FALLBACK, "gone");
        };
        Supplier<Agent<String>> stalling = () -> Agent.builder("agent")
                .skills(GOOD, BAD)
                .model(ScriptedModel.of(call("bad"), call("good"), call("good"), call("good")))
                .build();
        runtime.run(stalling.get(), "last month");
        clock.advance(Duration.ofDays(30));
        runtime.run(stalling.get(), "stalls");
        runtime.run(
                Agent.builder("agent")
                        .model(ModelRouter.of(down, ScriptedModel.of(ScriptedModel.text("hi"))))
                        .build(),
                "answers");

        Figures week = week();
        assertThat(week.mostFailedSkill().orElseThrow().name()).isEqualTo("bad");
        Figure good = week.skills().get(1);
        assertThat(List.of(good.name(), good.count(), good.successRate(), good.tokens()))
                .containsExactly("good", 3L, 1.0, 21L);
        assertThat(good.cost()).contains(new BigDecimal("0.0000045"));
        assertThat(good.totalMillis()).isGreaterThanOrEqualTo(15);
        assertThat(week.models())
                .extracting(Figure::count, Figure::failures)
                .containsExactly(tuple(1L, 1L), tuple(5L, 0L));
        assertThat(week.flows()).singleElement().satisfies(flow -> {
            assertThat(flow.successRate()).isEqualTo(0.5);
            assertThat(flow.tokens()).isEqualTo(week.models().get(1).tokens() + 21);
        });
        assertThat(week.stalls()).isEqualTo(1);
    }

    @Test
    void aWaitACrashAndAForkCountNothingTwiceAndLoseNothing() {
        AtomicBoolean crash = new AtomicBoolean(true);
        Flow<String, String> flow = flow(run -> {
            SkillCaller.call(run, "one", GOOD, new Key("k"));
            ask(run, "go");
            SkillCaller.call(run, "two", GOOD, new Key("k"));
            write(run, "write");
            if (crash.getAndSet(false)) {
                RunStore store = stores.open();
                StoredRun stored = store.find("", "r").orElseThrow();
                store.disown(stored.uid(), stored.epoch(), 0);
                store.close();
            }
            return "";
        });
        RunHandle<String> run = runtime.start(flow, "", ID);
        answer("go", "yes");
        eventually(() -> run.status() == RunStatus.COMPLETED);
        assertThat(run.history()).extracting(RunEvent::type).contains(EventType.RUN_RECOVERED);
        run.fork(run.history().size(), "fork").result().output();
        assertThat(week().skills().get(0).count()).isEqualTo(2);
        assertThat(week().flows().get(0).tokens()).isEqualTo(14);
    }

    @Test
    void countsChecksAndReplansAndTellsThePlannerAboutItsOwnTenant() {
        Function<String, ScriptedModel.Turn> plan =
                skill -> ScriptedModel.json(Plan.of(Plan.Task.of(skill, "Try", skill, "{\"key\":\"k\"}")));
        Strategy strategy = Strategy.pdca(
                Planning.defaults().withBriefing("figures", Briefing.figures(Duration.ofDays(7), List.of(GOOD, BAD))),
                Checking.defaults());
        List<String> prompts = new ArrayList<>();
        for (String tenant : List.of("acme", "acme", "other")) {
            ScriptedModel model = ScriptedModel.of(
                    plan.apply("bad"),
                    plan.apply("good"),
                    ScriptedModel.json(new Checking.Report(Checking.Verdict.PASS, 0.75, null, null, null)),
                    ScriptedModel.text("Done"));
            runtime.run(
                            Agent.builder("planner")
                                    .model(model)
                                    .skills(GOOD, BAD)
                                    .strategy(strategy)
                                    .build(),
                            "Go",
                            RunOptions.defaults().caller(tenant, "ann"))
                    .output();
            prompts.add(model.requests().get(0).messages().get(1).text());
        }
        assertThat(prompts)
                .extracting(prompt -> prompt.contains("bad: 1 of 1 recent calls failed"))
                .containsExactly(false, true, false);
        assertThat(week().replans()).isEqualTo(3);
        assertThat(week().checks()).extracting(Figure::name, Figure::meanScore).containsExactly(tuple("good", 0.75));
    }

    @Test
    void aFlowAsASkillHasItsFailuresTimeAndSpendAcrossAWaitAndAResume() {
        Skill<Key, String> errand = Skill.of(
                SkillSpec.of("errand", "Fails in the end", Effect.READ_ONLY),
                Flow.of("inner", Key.class, String.class, (in, run) -> {
                    SkillCaller.call(run, "one", GOOD, in);
                    ask(run, "go");
                    SkillCaller.call(run, "two", GOOD, in);
                    throw new IllegalStateException("down");
                }));
        RunHandle<String> run = runtime.start(flow(outer -> SkillCaller.call(outer, "call", errand, new Key("k"))), "");
        answer("call.flow/go", "yes");
        eventually(() -> run.status() == RunStatus.FAILED);
        assertThat(run.resume().result().status()).isEqualTo(RunStatus.FAILED);

        assertThat(week().skills())
                .extracting(Figure::name, Figure::count, Figure::failures, Figure::tokens)
                .containsExactly(tuple("errand", 1L, 1L, 14L), tuple("good", 2L, 0L, 14L));
        assertThat(week().skills().get(0).maxMillis()).isGreaterThanOrEqualTo(10);
    }

    @Test
    void whatAWriteSpentCountsThoughItsOutcomeIsUnknown() {
        Skill<Key, String> lost = Skill.of(
                SkillSpec.of("lost", "Is cut off", Effect.AT_MOST_ONCE), Key.class, String.class, (in, context) -> {
                    context.report(Spend.ofCall(3, 4, BigDecimal.ONE));
                    throw new IllegalStateException("cut off");
                });
        runtime.run(flow(run -> SkillCaller.call(run, "call", lost, new Key("k"))), "");
        assertThat(week().all())
                .extracting(Figure::name, Figure::count, Figure::tokens)
                .containsExactly(tuple("f", 0L, 7L), tuple("lost", 0L, 7L));
    }

    @Test
    void aScoreThatIsNoNumberFailsItsStepAndNotTheCommit() {
        Flow<String, String> flow = flow(run -> run.step("score", Effect.READ_ONLY, String.class, step -> {
            step.mark(new Mark("own", "ratio", false, Double.NaN));
            return "";
        }));
        assertThat(runtime.run(flow, "").reason().message()).contains("NaN");
    }
}
