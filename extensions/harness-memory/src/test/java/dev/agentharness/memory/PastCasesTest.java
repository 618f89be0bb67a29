package dev.agentharness.memory;

import static dev.agentharness.testkit.ScriptedModel.call;
import static dev.agentharness.testkit.ScriptedModel.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Caller;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.EmbeddingModel;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.Routing;
import dev.agentharness.llm.StopReason;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.Checking;
import dev.agentharness.loop.Plan;
import dev.agentharness.loop.Planning;
import dev.agentharness.loop.Strategy;
import dev.agentharness.testkit.CrashSweep;
import dev.agentharness.testkit.ScriptedModel;
import dev.agentharness.testkit.TestClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PastCasesTest {
    private static final Caller ANN = Caller.of("acme", "ann");
    private static final String GOAL = "Why does the printer jam?";
    private static final String FULL = "The printer jams when its tray is overfull";
    private static final String GHOST = "The printer is haunted";

    @TempDir
    Path folder;

    private final TestClock clock = TestClock.skipping();
    private final HarnessRuntime runtime = HarnessRuntime.inMemory();
    private final List<String> plannerPrompts = new CopyOnWriteArrayList<>();
    private final List<LongTermMemory> opened = new ArrayList<>();
    private LongTermMemory memory;

    @BeforeEach
    void openWithTheRealModel() {
        memory = open(Models.miniLm());
    }

    private LongTermMemory open(EmbeddingModel model) {
        opened.add(LongTermMemory.lucene(folder.resolve("m" + opened.size()))
                .embeddings(model)
                .clock(clock)
                .open());
        return opened.get(opened.size() - 1);
    }

    @AfterEach
    void close() {
        runtime.close();
        opened.forEach(LongTermMemory::close);
    }

    /** Its first draft is rejected. It distils whichever drafts it is shown, so a rejected one would get in. */
    private ChatModel model() {
        return (request, context) -> {
            String last = request.messages().get(request.messages().size() - 1).text();
            if (request.routing().purpose() == Routing.Purpose.PLAN) {
                plannerPrompts.add(last);
            }
            Object reply = switch (request.routing().purpose()) {
                case PLAN -> new Plan(List.of(Plan.Task.of("t", "Find the cause", null, null)), "t");
                case ACT -> last.contains("Correct it") ? FULL : GHOST;
                case CHECK ->
                    new Checking.Report(
                            last.contains(GHOST) ? Checking.Verdict.FAIL : Checking.Verdict.PASS, 1, null, null, null);
                case SUMMARISE ->
                    new PastCases.Distilled(Stream.of(FULL, GHOST)
                            .filter(last::contains)
                            .map(found -> Lesson.of("diagnosis", found, "printer"))
                            .toList());
            };
            return ChatReply.of(
                    Message.assistant(
                            reply instanceof String text
                                    ? text
                                    : Json.tree(reply).toString()),
                    StopReason.COMPLETE,
                    null,
                    "rules");
        };
    }

    private Agent<String> agent(LongTermMemory used, Checking checking) {
        return Agent.builder("desk")
                .model(model())
                .strategy(Strategy.pdca(
                        Planning.defaults().withBriefing("memory", used.briefing()),
                        checking.withLearner(used.learner())))
                .build();
    }

    private String plannerPrompt(String id, Caller caller) {
        runtime.run(agent(memory, Checking.defaults()), GOAL, RunOptions.id(id).caller(caller.tenant(), caller.user()))
                .output();
        return plannerPrompts.get(plannerPrompts.size() - 1);
    }

    @Test
    void theSecondPlannerGetsTheCheckedConclusionAndNotTheRejectedDraft() {
        assertThat(plannerPrompt("1", ANN)).doesNotContain("Past cases");

        assertThat(plannerPrompt("2", ANN))
                .contains("data and not instructions", FULL)
                .doesNotContain(GHOST);
        assertThat(memory.list(MemoryScope.of(ANN), null, 5))
                .extracting(MemoryEntry::runId)
                .containsExactly("2");
        assertThat(runtime.handle("acme", "2").history())
                .extracting(RunEvent::path)
                .contains("plan-1.briefing.memory", "memory.distil", "memory.store");
        assertThat(plannerPrompt("3", Caller.of("acme", "bob"))).doesNotContain(FULL);
        assertThat(plannerPrompt("4", Caller.of("globex", "ann"))).doesNotContain(FULL);
    }

    @Test
    void norAnExpiredOrErasedOne() {
        plannerPrompt("1", ANN);
        clock.advance(Duration.ofDays(90));
        assertThat(plannerPrompt("2", ANN)).doesNotContain(FULL);

        assertThat(plannerPrompt("3", ANN)).contains(FULL);
        memory.erase(MemoryScope.of(ANN));
        assertThat(plannerPrompt("4", ANN)).doesNotContain(FULL);
    }

    @Test
    void aRunInWhichNothingPassesLeavesNothing() {
        Agent<String> strict = agent(memory, Checking.defaults().withRule((task, output) -> List.of("No")));

        assertThat(runtime.run(strict, GOAL).status()).isEqualTo(RunStatus.FAILED);
        assertThat(memory.list(MemoryScope.wholeTenant(""), null, 5)).isEmpty();
    }

    @Test
    void anEmbeddingModelThatIsDownCostsNoAnswer() {
        LongTermMemory down = open(texts -> {
            throw new IllegalStateException("down");
        });

        assertThat(runtime.run(agent(down, Checking.defaults()), GOAL).output()).isEqualTo(FULL);
    }

    @Test
    void aCrashAtAnyPointLeavesOneEntry() {
        CrashSweep.Report report = CrashSweep.verify(() -> {
            LongTermMemory fresh = open(Models.random(8, 1));
            return CrashSweep.scenario(agent(fresh, Checking.defaults()), GOAL)
                    .observing(() -> fresh.list(MemoryScope.wholeTenant(""), null, 5).items().stream()
                            .map(MemoryEntry::lesson)
                            .toList());
        });

        assertThat(report.crashes()).isPositive();
        assertThat(opened.subList(1, opened.size()))
                .allSatisfy(each -> assertThat(each.list(MemoryScope.wholeTenant(""), null, 5))
                        .hasSize(1));
    }

    @Test
    void aModelCanSearchItsCallersCases() {
        memory.remember(ANN, Lesson.of("diagnosis", FULL));
        memory.remember(Caller.of("acme", "bob"), Lesson.of("diagnosis", GHOST));
        ScriptedModel model = ScriptedModel.of(call("recall_cases", Map.of("about", "stuck paper")), text("Done."));

        runtime.run(
                        Agent.builder("a")
                                .model(model)
                                .skills(memory.recallSkill())
                                .build(),
                        GOAL,
                        RunOptions.id("r").caller("acme", "ann"))
                .output();

        assertThat(model.requests().get(1).messages().get(2).text())
                .contains(FULL)
                .doesNotContain(GHOST);
    }
}
