package dev.agentharness.loop;

import static dev.agentharness.testkit.ScriptedModel.call;
import static dev.agentharness.testkit.ScriptedModel.failure;
import static dev.agentharness.testkit.ScriptedModel.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.llm.Usage;
import dev.agentharness.skills.Approval;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.CrashSweep;
import dev.agentharness.testkit.ScriptedModel;
import dev.agentharness.testkit.TestClock;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotBlank;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.core.type.TypeReference;

class AgentTest {
    record Find(@NotBlank String user, int limit) {}

    record Triage(@NotBlank String queue, @Max(5) int urgency) {}

    private final HarnessRuntime runtime = HarnessRuntime.builder()
            .store(RunStore.inMemory())
            .clock(TestClock.skipping())
            .build();
    private final List<Find> calls = new CopyOnWriteArrayList<>();
    private final Skill<Find, String> lookUp = Skill.of(
            SkillSpec.of("look_up", "Finds an account", Effect.READ_ONLY), Find.class, String.class, (in, context) -> {
                calls.add(in);
                if (in.user().equals("down")) {
                    throw new IOException("directory is down");
                }
                return "found " + in.user();
            });

    @AfterEach
    void close() {
        runtime.close();
    }

    private Agent.Builder agent(ChatModel model) {
        return Agent.builder("helpdesk").instructions("Help.").model(model).skills(lookUp);
    }

    private static Message lastSeen(ScriptedModel model, int request) {
        List<Message> messages = model.requests().get(request).messages();
        return messages.get(messages.size() - 1);
    }

    @Test
    void callsASkillAndAnswers() {
        try (ScriptedModel model = ScriptedModel.of(call("look_up", new Find("ann", 1)), text("Found you."))) {
            RunResult<String> result = runtime.run(
                    agent(model).firstToolChoice(ToolChoice.REQUIRED).build(), "Who am I?");

            assertThat(result.output()).isEqualTo("Found you.");
            assertThat(result.spend().turns()).isEqualTo(2);
            assertThat(model.requests().get(1).messages())
                    .extracting(Message::text)
                    .containsExactly("Help.", "Who am I?", "", "found ann");
            assertThat(model.requests())
                    .extracting(ChatRequest::toolChoice)
                    .containsExactly(ToolChoice.REQUIRED, ToolChoice.AUTO);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            look_up | {"user":" ","limit":1}   | user: must not be blank
            look_up | {"user":"a","limit":1.5} | limit:
            look_up | {"user":"a"}             | limit:
            look_up | {"usr":"a","limit":1}    | usr:
            look_up | {"user":                 | not valid JSON
            lookup  | {}                       | There are: look_up
            """)
    void wrongCallsGoBackToTheModel(String skill, String arguments, String told) {
        try (ScriptedModel model = ScriptedModel.of(call(skill, arguments), text("Sorry."))) {
            assertThat(runtime.run(agent(model).build(), "Hi").output()).isEqualTo("Sorry.");

            assertThat(lastSeen(model, 1).isError()).isTrue();
            assertThat(lastSeen(model, 1).text()).contains(told);
            assertThat(calls).isEmpty();
        }
    }

    @Test
    void aFailingReadIsRetriedAndThenGoesToTheModel() {
        try (ScriptedModel model = ScriptedModel.of(call("look_up", new Find("down", 1)), text("Later."))) {
            runtime.run(agent(model).build(), "Hi").output();

            assertThat(calls).hasSize(3);
            assertThat(lastSeen(model, 1).text()).contains("directory is down");
        }
    }

    @Test
    void stopsAfterTwelveTurnsAndGoesOnWithAHigherLimit() {
        ScriptedModel.Turn[] turns = IntStream.rangeClosed(1, 13)
                .mapToObj(i -> i < 13 ? call("look_up", new Find("u" + i, i)) : text("At last."))
                .toArray(ScriptedModel.Turn[]::new);
        try (ScriptedModel model = ScriptedModel.of(turns)) {
            assertThat(runtime.run(agent(model).build(), "Hi", RunOptions.id("r"))
                            .reason()
                            .code())
                    .isEqualTo("TURN_LIMIT");
            assertThat(model.requests()).hasSize(12);

            assertThat(runtime.start(agent(model).maxSteps(13).build(), "Hi", RunOptions.id("r"))
                            .resume()
                            .result()
                            .output())
                    .isEqualTo("At last.");
            assertThat(calls).hasSize(12);
        }
    }

    @Test
    void aTypedAnswerIsRepairedByAskingAgain() {
        try (ScriptedModel model = ScriptedModel.of(
                text("{\"queue\":\"it\",\"urgency\":9}"), text("```json\n{\"queue\":\"it\",\"urgency\":5}\n```"))) {
            assertThat(runtime.run(agent(model).build(Triage.class), "Hi").output())
                    .isEqualTo(new Triage("it", 5));
            assertThat(lastSeen(model, 1).text()).contains("urgency");
        }
    }

    @Test
    void repairsAreBounded() {
        try (ScriptedModel model = ScriptedModel.of(text("a"), text("b"), text("c"))) {
            assertThat(runtime.run(agent(model).build(Triage.class), "Hi")
                            .reason()
                            .code())
                    .isEqualTo("INVALID_ANSWER");
        }
    }

    @Test
    void aListAnswerTravelsInsideAnObject() {
        try (ScriptedModel model = ScriptedModel.of(text("{\"value\":[1,2]}"))) {
            assertThat(runtime.run(agent(model).build(new TypeReference<List<Integer>>() {}), "Hi")
                            .output())
                    .containsExactly(1, 2);
        }
    }

    @ParameterizedTest
    @CsvSource({"LENGTH,ANSWER_CUT_OFF", "REFUSED,MODEL_REFUSED"})
    void aCutOffOrRefusedAnswerIsNoAnswer(StopReason reason, String code) {
        RunResult<String> result = runtime.run(
                agent((request, context) -> ChatReply.of(Message.assistant("Half"), reason, Usage.of(5, 7), "m"))
                        .build(),
                "Hi");

        assertThatThrownBy(result::output)
                .isInstanceOfSatisfying(
                        HarnessException.class, e -> assertThat(e.code()).isEqualTo(code));
        assertThat(result.spend().tokens()).isEqualTo(12);
    }

    @Test
    void fallsBackInOrderAndAFailedRunResumesAtTheFailedTurn() {
        try (ScriptedModel primary = ScriptedModel.of(
                        call("look_up", new Find("ann", 1)),
                        failure(ModelException.Kind.CONTEXT, "too long"),
                        text("Back."));
                ScriptedModel standby = ScriptedModel.of(failure(ModelException.Kind.FALLBACK, "no credit"))) {
            RunResult<String> failed =
                    runtime.run(agent(ModelRouter.of(primary, standby)).build(), "Hi");

            assertThatThrownBy(failed::output).hasMessageContainingAll("FAILED", "too long", "no credit");
            assertThat(runtime.resume(failed.id(), RunOptions.defaults())
                            .as(String.class)
                            .result()
                            .output())
                    .isEqualTo("Back.");
            assertThat(calls).hasSize(1);
        }
    }

    @Test
    void mistakesShowAtBuildTime() {
        var bare = Skill.of(
                SkillSpec.of("echo", "Echoes", Effect.READ_ONLY), String.class, String.class, (in, context) -> in);

        assertThatThrownBy(() -> Agent.builder("a").build()).hasMessageContaining("no model");
        assertThatThrownBy(() -> agent(ScriptedModel.of()).skills(lookUp).build())
                .hasMessageContaining("Two skills");
        assertThatThrownBy(() -> agent(ScriptedModel.of()).skills(bare).build())
                .hasMessageContaining("Wrap it in a record");
    }

    @Test
    void aCallerIsOfferedWhatItsRolesAllowAndNeverSeesItsOptions() {
        try (ScriptedModel model = ScriptedModel.of(text("Hi."))) {
            Agent<String> agent = Agent.builder("a")
                    .model(model)
                    .skills(lookUp.withSpec(spec -> spec.withRoles("it")))
                    .build();
            runtime.run(
                    agent,
                    "Hi",
                    RunOptions.defaults().caller(Caller.of("acme", "ann", "it")).option("region", "hidden"));
            runtime.run(agent, "Hi");

            assertThat(model.requests())
                    .extracting(request -> request.tools().size())
                    .containsExactly(1, 0);
            assertThat(model.requests().toString()).doesNotContain("acme", "hidden");
        }
    }

    @Test
    void aChangeToALiveRegistryAppliesToNewRunsAlone() {
        SkillRegistry registry = SkillRegistry.of(List.of(lookUp.withSpec(SkillSpec::withApproval)));
        try (ScriptedModel model = ScriptedModel.of(call("look_up", new Find("ann", 1)), text("New."), text("Old."))) {
            Agent<String> agent =
                    Agent.builder("a").model(model).skills(registry).build();
            RunHandle<String> old = runtime.start(agent, "First");
            old.result();
            registry.remove("look_up");
            registry.add(Skill.of(
                    SkillSpec.of("look_up", "Other", Effect.READ_ONLY), Find.class, String.class, (in, context) -> ""));
            runtime.run(agent, "Second").output();
            runtime.answer(runtime.pending(RunFilter.all()).items().get(0).id(), Approval.approve(), "boss");

            assertThat(old.result().output()).isEqualTo("Old.");
            assertThat(model.requests())
                    .extracting(request -> request.tools().get(0).description())
                    .containsExactly("Finds an account", "Other", "Finds an account");
            assertThat(calls).hasSize(1);
        }
    }

    @Test
    void anAgentWithApprovalsRefusalsAndWritesPassesTheCrashSweep() {
        CrashSweep.Report report = CrashSweep.verify(() -> {
            List<String> world = new CopyOnWriteArrayList<>();
            Skill<Find, Boolean> absent = Skill.of(
                    SkillSpec.of("unlock", "Unlocks", Effect.IDEMPOTENT), Find.class, Boolean.class, (in, context) -> {
                        throw new RefusedException("No such account");
                    });
            Skill<Find, Boolean> mail = Skill.of(
                    SkillSpec.of("mail", "Mails", Effect.AT_MOST_ONCE).withApproval(),
                    Find.class,
                    Boolean.class,
                    (in, context) -> world.add(in.user()));
            ScriptedModel model = ScriptedModel.of(
                    ScriptedModel.together(call("look_up", new Find("ann", 1)), call("unlock", new Find("bo", 1))),
                    text("Done."));
            return CrashSweep.scenario(
                            agent(model).skills(absent.withFallback(mail)).build(), "Hi")
                    .observing(() -> List.copyOf(world))
                    .answering(request -> Approval.approve());
        });

        assertThat(report.undisturbed().output()).isEqualTo("Done.");
    }
}
