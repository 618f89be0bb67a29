package dev.agentharness.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Bounds;
import dev.agentharness.core.Flow;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.ToolSpec;
import dev.agentharness.skills.Approval;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillResult;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.CrashSweep;
import dev.agentharness.testkit.ScriptedModel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TeamTest extends LoopFixture {
    private static ScriptedModel.Turn delegate(String to) {
        return ScriptedModel.call(to, new Agent.Task("the task"));
    }

    private static ScriptedModel.Turn handOver(String to) {
        return ScriptedModel.call(Handover.SKILL, new Handover.Request(to, "about money"));
    }

    private static Agent<String> agent(String name, ChatModel model, Skill<?, ?>... skills) {
        return Agent.builder(name)
                .instructions("You are " + name)
                .model(model)
                .skills(skills)
                .build();
    }

    private static Agent<String> lead(Skill<?, ?> helper) {
        return agent(
                "lead",
                ScriptedModel.of(delegate("helper"), request -> Message.assistant("Heard: " + last(request))),
                helper);
    }

    @Test
    void anAgentAsASkillHasItsOwnContextAndSharesTheBudget() {
        ScriptedModel inner = ScriptedModel.of(call("write", "a"), ScriptedModel.text("did it"));
        Agent<String> lead = lead(agent("helper", inner, writing(world)).asSkill("Helps"));
        RunOptions options = RunOptions.id("r").bounds(Bounds.defaults().withTurns(2));
        assertThat(runtime.run(lead, "a secret", options).reason().path()).contains("flow/turn-2");
        assertThat(runtime.resume("r", RunOptions.defaults().bounds(Bounds.defaults()))
                        .result()
                        .output()
                        .asString())
                .isEqualTo("Heard: did it");
        assertThat(inner.requests().get(0).messages())
                .extracting(Message::text)
                .containsExactly("You are helper", "the task");
    }

    @Test
    void itResumesThroughItsOwnStepsWhereverItCrashes() {
        CrashSweep.verify(() -> {
            List<String> own = new CopyOnWriteArrayList<>();
            Agent<String> helper =
                    agent("helper", ScriptedModel.of(call("write", "a"), ScriptedModel.text("did it")), writing(own));
            return CrashSweep.scenario(lead(helper.asSkill("Helps").withSpec(SkillSpec::withApproval)), "Go")
                    .observing(() -> own)
                    .answering(question -> Approval.approve());
        });
    }

    @Test
    void itsFailureIsAResultUnlessItHasWritten() {
        ScriptedModel.Turn down = ScriptedModel.failure(ModelException.Kind.FATAL, "down");
        assertThat(runtime.run(lead(agent("helper", ScriptedModel.of(down)).asSkill("Helps")), "Go")
                        .output())
                .contains("Heard:", "down");
        Agent<String> helper = agent(
                "helper", ScriptedModel.of(call("write", "a"), down, ScriptedModel.text("did it")), writing(world));
        RunHandle<String> run = runtime.start(lead(helper.asSkill("Helps")), "Go");
        assertThat(run.result().reason().code()).isEqualTo("FLOW_FAILED");
        assertThat(run.resume().result().output()).isEqualTo("Heard: did it");
        assertThat(world).containsExactly("a");
    }

    @Test
    void rolesAndInterceptorsGuardIt() {
        Skill<Agent.Task, String> helper = agent("helper", ScriptedModel.of()).asSkill("Helps");
        assertThat(runtime.run(lead(helper.withSpec(spec -> spec.withRoles("staff"))), "Go")
                        .output())
                .contains("There is no skill");
        assertThat(runtime.run(lead(helper.with((call, next) -> call.refuse("CLOSED", "Not today"))), "Go")
                        .output())
                .contains("Not today");
    }

    @Test
    void aConversationIsHandedOverWithItsHistoryAndStaysThere() {
        ScriptedModel triage = ScriptedModel.of(call("echo", "found"), handOver("nobody"), handOver("billing"));
        ScriptedModel billing = ScriptedModel.of(
                call("write", "refund"), ScriptedModel.text("Refunded"), ScriptedModel.text("Welcome"));
        Handover desk = Handover.of("desk", agent("triage", triage, echo()), "Sorts")
                .and(agent("billing", billing, writing(world)), "Refunds");
        RunOptions chat = RunOptions.defaults().conversation("c");
        assertThat(runtime.run(desk, "My invoice is wrong", chat).output()).isEqualTo("Refunded");
        assertThat(runtime.run(desk, "Thanks", chat).output()).isEqualTo("Welcome");
        triage.assertFullyUsed();
        billing.requests().forEach(LoopFixture::assertValid);
        assertThat(billing.requests().get(0).tools())
                .extracting(ToolSpec::name)
                .containsExactlyInAnyOrder("write", Handover.SKILL);
        assertThat(billing.requests().get(2).messages())
                .extracting(Message::text)
                .containsSubsequence(
                        "You are billing", "My invoice is wrong", "found", "wrote refund", "Refunded", "Thanks")
                .doesNotContain("You are triage");
    }

    @Test
    void agentsThatPassItBackAndForthAreStopped() {
        Handover desk = Handover.of("desk", agent("a", answering(handOver("b"))), "A")
                .and(agent("b", answering(handOver("a"))), "B");
        assertThat(runtime.run(desk, "Help").reason().code()).isEqualTo("STALLED");
    }

    @Test
    void aMessageIsSentAndReceivedOnceWhereverTheRunCrashes() {
        Topic<String> notes = Topic.of("self", "note", String.class);
        CrashSweep.Report report = CrashSweep.verify(() -> CrashSweep.scenario(
                Flow.of("self", String.class, String.class, (in, run) -> {
                    notes.send(run, "send", in);
                    return Stream.of("one", "two")
                            .map(step -> notes.receive(run, step, Duration.ZERO)
                                    .map(Topic.Received::message)
                                    .orElse("-"))
                            .collect(Collectors.joining());
                }),
                "hello"));
        assertThat(report.undisturbed().output()).isEqualTo("hello-");
    }

    @Test
    void anInterceptorThatAnswersInItsPlaceKeepsItFromRunning() {
        Skill<Agent.Task, String> helper = agent(
                        "helper", ScriptedModel.of(call("write", "a"), ScriptedModel.text("did it")), writing(world))
                .asSkill("Helps");
        SkillResult<JsonNode> canned = SkillResult.success(helper.spec(), Json.tree("a dry run"));
        assertThat(runtime.run(lead(helper.with((call, next) -> canned)), "Go").output())
                .isEqualTo("Heard: a dry run");
        assertThat(world).isEmpty();
    }
}
