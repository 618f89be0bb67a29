package dev.agentharness.loop;

import static dev.agentharness.testkit.ScriptedModel.json;
import static dev.agentharness.testkit.ScriptedModel.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelException;
import dev.agentharness.loop.Checking.Action;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.CrashSweep;
import dev.agentharness.testkit.ScriptedModel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.node.ObjectNode;

class PlanningTest extends LoopFixture {
    private static final Skill<Key, Total> SUM = Skill.of(
            SkillSpec.of("sum", "Sums", Effect.READ_ONLY),
            Key.class,
            Total.class,
            (in, context) -> new Total(42, "${x}"));
    private static final Checking.Report GOOD = new Checking.Report(Checking.Verdict.PASS, 1, null, null, null);

    private static Plan.Task task(String id, String description, String skill, String inputs) {
        return Plan.Task.of(id, description, skill, inputs);
    }

    private static String key(String value) {
        return "{\"key\":\"" + value + "\"}";
    }

    private static Checking.Report bad(Action action) {
        return new Checking.Report(Checking.Verdict.FAIL, 0.2, List.of("too vague"), "be exact", action);
    }

    private static Agent<String> agent(ChatModel model, Strategy strategy, List<String> world) {
        Skill<Amount, String> pay = Skill.of(
                SkillSpec.of("pay", "Pays", Effect.AT_MOST_ONCE),
                Amount.class,
                String.class,
                (in, context) -> "" + world.add("paid " + in.amount()));
        return Agent.builder("a")
                .model(model)
                .skills(SUM, pay, echo(), refusing(), writing(world))
                .strategy(strategy)
                .build();
    }

    @Test
    void independentTasksRunTogetherWithTwoModelCalls() {
        CyclicBarrier all = new CyclicBarrier(6);
        Plan plan = Plan.of(IntStream.range(0, 6)
                .mapToObj(i -> task("t" + i, "Read", "read", key("k" + i)))
                .toArray(Plan.Task[]::new));
        try (ScriptedModel model = ScriptedModel.of(json(plan), text("Done."))) {
            Agent<String> agent = Agent.builder("a")
                    .model(model)
                    .strategy(Strategy.planExecute(Planning.defaults()))
                    .skills(skill(
                            "read",
                            Effect.READ_ONLY,
                            (in, context) -> all.await(1, TimeUnit.MINUTES) >= 0 ? in.key() : ""))
                    .build();

            assertThat(runtime.run(agent, "Go").spend().turns()).isEqualTo(2);
            assertThat(last(model.requests().get(1))).contains("k0", "k5");
        }
    }

    @Test
    void referencesOrderTheTasksAndAModelFillsInWhatIsNotKnown() {
        Plan plan = Plan.of(
                task("c", "Note ${a}", "write", null),
                task("b", "Pay", "pay", "{\"amount\":\"${a.total}\"}"),
                task("a", "Sum", "sum", key("all")),
                task("d", "Echo", "echo", key("${a.label} is ${a.total}")));
        try (ScriptedModel model = ScriptedModel.of(json(plan), text(key("worked out")), text("Done."))) {
            runtime.run(agent(model, Strategy.planExecute(Planning.defaults()), world), "Go")
                    .output();

            assertThat(world).containsExactlyInAnyOrder("paid 42", "worked out");
            assertThat(last(model.requests().get(0))).contains("gives {\"type\":\"object\"");
            assertThat(last(model.requests().get(2))).contains("${x} is 42");
        }
    }

    @Test
    void everyFaultOfAPlanGoesBackToThePlanner() {
        Plan faulty = Plan.of(
                task("a", "x", "sum", key("${b}")),
                task("b", "x", "echo", key("${a.label}")),
                task("c", "x", "nope", "{}"),
                task("d", "${z} ${a.totl}", "pay", "{\"amount\":\"${a}\"}"),
                task("e", "x", "pay", "{}"));
        try (ScriptedModel model = ScriptedModel.of(json(faulty), json(Plan.of()), text("Nothing to do."))) {
            runtime.run(agent(model, Strategy.planExecute(Planning.defaults()), world), "Go")
                    .output();

            assertThat(last(model.requests().get(1)))
                    .contains(
                            "no skill nope",
                            "${z} names no task",
                            "${a.totl} is not in",
                            "amount needs integer, but ${a} is object",
                            "e: amount: required",
                            "cycle: a, b");
        }
    }

    @Test
    void aReviewerHasThreeRoundsAndReplansAreBounded() {
        Plan plan = Plan.of(task("a", "x", "broken", key("k")));
        Planning reviewed = Planning.defaults().withReviewer(answering(json(new Planning.Review(false, "Too risky"))));

        RunResult<String> rejected =
                runtime.run(agent(answering(json(plan)), Strategy.planExecute(reviewed), world), "Go");
        RunResult<String> failed =
                runtime.run(agent(answering(json(plan)), Strategy.planExecute(Planning.defaults()), world), "Go");

        assertThat(List.of(rejected, failed))
                .extracting(
                        result -> result.reason().code(),
                        result -> result.spend().turns())
                .containsExactly(tuple("PLAN_REJECTED", 6L), tuple("PLAN_FAILED", 3L));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void replanningKeepsFinishedWorkAndRepeatsNoWriteThroughEveryCrash(boolean pdca) {
        List<List<String>> worlds = new ArrayList<>();
        Plan first = Plan.of(
                task("a", "Sum", "sum", key("all")),
                task("w", "Write", "write", key("once")),
                task("b", "Use ${a}", "broken", key("k")));
        Plan second = Plan.of(
                task("w2", "Write", "write", key("once")), task("p", "Pay", "pay", "{\"amount\":\"${a.total}\"}"));
        Planning planning = Planning.defaults().withConfirmation(Duration.ofDays(1));
        Strategy strategy = pdca
                ? Strategy.pdca(planning, Checking.defaults().withChecker(answering(json(GOOD))))
                : Strategy.planExecute(planning);

        CrashSweep.Report report = CrashSweep.verify(() -> {
            List<String> own = new CopyOnWriteArrayList<>();
            worlds.add(own);
            return CrashSweep.scenario(
                            agent(ScriptedModel.of(json(first), json(second), text("Done.")), strategy, own), "Go")
                    .observing(() -> List.copyOf(own))
                    .answering(request -> new Planning.Review(true, null));
        });

        assertThat(report.undisturbed().output()).isEqualTo("Done.");
        assertThat(worlds.get(0)).containsExactly("once", "paid 42");
    }

    private RunHandle<String> pdca(String skill, Checking checking, ScriptedModel.Turn... more) {
        Plan plan = new Plan(
                List.of(new Plan.Task(
                        "t", "Get it", skill, (ObjectNode) Json.parse(key("first")), "It is exact", "sum")),
                "t");
        ScriptedModel model = ScriptedModel.of(
                Stream.concat(Stream.of(json(plan)), Stream.of(more)).toArray(ScriptedModel.Turn[]::new));
        return runtime.start(agent(model, Strategy.pdca(Planning.defaults(), checking), world), "Go");
    }

    private static Checking reporting(Checking.Report first) {
        AtomicBoolean used = new AtomicBoolean();
        return Checking.defaults()
                .withChecker(answering(
                        request -> json(used.getAndSet(true) ? GOOD : first).reply(request)));
    }

    private static List<String> acts(RunHandle<String> run) {
        return run.history().stream()
                .filter(event -> event.label().equals("act"))
                .map(event -> event.value().asString())
                .toList();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"RETRY|first", "REFINE|exact", "DEGRADE|{\"total\":42,\"label\":\"${x}\"}"})
    void aFailedCheckIsRetriedRefinedOrDegradedAndThenAccepted(Action action, String answer) {
        RunHandle<String> run = pdca(
                "echo",
                reporting(bad(action)),
                request -> Message.assistant(last(request).contains("be exact") ? key("exact") : ""));

        assertThat(run.result().output()).isEqualTo(answer);
        assertThat(acts(run)).containsExactly(action.name(), "ACCEPT");
    }

    @Test
    void aFailedCheckMayReplanAndCodeChecksComeFirst() {
        RunHandle<String> replanned =
                pdca("echo", reporting(bad(Action.REPLAN)), json(Plan.of()), text("Another way."));
        assertThat(replanned.result().output()).isEqualTo("Another way.");
        assertThat(acts(replanned)).containsExactly("REPLAN");

        try (ScriptedModel checker = ScriptedModel.of(json(GOOD))) {
            Checking ruled = Checking.defaults()
                    .withChecker(checker)
                    .withRule((task, output) -> output.asString().equals("first") ? List.of("not that") : List.of());
            assertThat(pdca("echo", ruled, text(key("second"))).result().output())
                    .isEqualTo("second");
        }
    }

    @Test
    void aBrokenCheckerNeverPassesATask() {
        for (Checking broken : List.of(
                Checking.defaults().withChecker(answering(text("Looks fine!"))),
                Checking.defaults().withChecker(answering(ScriptedModel.failure(ModelException.Kind.FALLBACK, "down"))),
                reporting(GOOD).withRule((task, output) -> List.of("" + output.required("absent"))))) {
            RunHandle<String> run = pdca("echo", broken);
            assertThat(run.result().status()).isEqualTo(RunStatus.WAITING);

            answer(new Checking.Decision(Action.ACCEPT, null));

            assertThat(run.result().output()).isEqualTo("first");
            assertThat(acts(run)).containsExactly("ESCALATE");
        }
    }

    @Test
    void aDoneWriteIsNeverRetriedOrDegradedEvenAtAPersonsWord() {
        RunHandle<String> run = pdca("write", reporting(bad(Action.DEGRADE)), json(Plan.of()), text("Left as it is."));
        run.result();

        answer(new Checking.Decision(Action.RETRY, null));

        assertThat(run.result().output()).isEqualTo("Left as it is.");
        assertThat(world).containsExactly("first");
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.0", "\"10\""})
    void aWriteThatIsSpelledAnotherWayInTheNextPlanIsNotRepeated(String amount) {
        try (ScriptedModel model = ScriptedModel.of(
                json(Plan.of(task("a", "Pay", "pay", "{\"amount\":10}"), task("b", "Tell", "broken", key("${a}")))),
                json(Plan.of(task("c", "Pay", "pay", "{\"amount\":" + amount + "}"))),
                text("Done."))) {
            assertThat(runtime.run(agent(model, Strategy.planExecute(Planning.defaults()), world), "Go")
                            .output())
                    .isEqualTo("Done.");
            assertThat(world).containsExactly("paid 10");
        }
    }

    @Test
    void theAnswerIsToldOfAWriteThatFailedItsCheck() {
        try (ScriptedModel model = ScriptedModel.of(
                json(Plan.of(task("a", "Send", "write", key("money")))), json(Plan.of()), text("Done."))) {
            Strategy strict =
                    Strategy.pdca(Planning.defaults(), Checking.defaults().withRule((task, output) -> List.of("bad")));
            String id = runtime.run(agent(model, strict, world), "Go").id();
            answer(new Checking.Decision(Action.REPLAN, null));

            assertThat(runtime.handle(id).result().output().asString()).isEqualTo("Done.");
            assertThat(last(model.requests().get(2))).contains("write with " + key("money"));
        }
    }

    @Test
    void aTaskWithNoSkillSeesItsInputs() {
        try (ScriptedModel model = ScriptedModel.of(
                json(new Plan(List.of(task("a", "Translate", null, key("zebra"))), "a")), text("Zebra"))) {
            runtime.run(agent(model, Strategy.planExecute(Planning.defaults()), world), "Go")
                    .output();
            assertThat(last(model.requests().get(1))).contains("zebra");
        }
    }

    @Test
    void argumentsThatCannotBeWorkedOutLeadToANewPlan() {
        try (ScriptedModel model = ScriptedModel.of(
                json(Plan.of(task("a", "Write", "write", null))),
                text("no"),
                text("no"),
                text("no"),
                json(Plan.of()),
                text("Done."))) {
            assertThat(runtime.run(agent(model, Strategy.planExecute(Planning.defaults()), world), "Go")
                            .output())
                    .isEqualTo("Done.");
        }
    }
}
