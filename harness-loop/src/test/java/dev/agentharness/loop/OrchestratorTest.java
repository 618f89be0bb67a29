package dev.agentharness.loop;

import static dev.agentharness.testkit.ScriptedModel.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.llm.ModelException;
import dev.agentharness.skills.Approval;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillPipeline;
import dev.agentharness.testkit.ScriptedModel;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OrchestratorTest extends LoopFixture {
    private static final ScriptedModel.Turn DOWN = ScriptedModel.failure(ModelException.Kind.FALLBACK, "no credit");

    private RunResult<Orchestrator.Answer> run(Skill<Key, String> inPipeline, ScriptedModel.Turn... turns) {
        Skill<Key, String> lost = skill("lost", Effect.AT_MOST_ONCE, (in, context) -> {
            throw new IOException("no reply");
        });
        Agent<String> agent = Agent.builder("a")
                .model(ScriptedModel.of(turns))
                .skills(writing(world), lost)
                .build();
        return runtime.run(
                Orchestrator.builder("o")
                        .route(
                                "all",
                                "",
                                Orchestrator.handler()
                                        .skill(echo(), Key::new)
                                        .pipeline(SkillPipeline.of("p", inPipeline), Key::new)
                                        .agent(agent))
                        .build(),
                "Go");
    }

    @Test
    void eachLevelAnswersWhenThoseAboveFail() {
        assertThat(Stream.of(run(echo(), text("Hi")), run(echo(), DOWN), run(refusing(), DOWN))
                        .map(RunResult::output))
                .extracting(
                        Orchestrator.Answer::level,
                        answer -> answer.output().asString(),
                        answer -> answer.failures().size())
                .containsExactly(
                        tuple(Orchestrator.Level.AGENT, "Hi", 0),
                        tuple(Orchestrator.Level.PIPELINE, "Go", 1),
                        tuple(Orchestrator.Level.SKILL, "Go", 2));
    }

    @Test
    void aDoneOrUnknownWriteBlocksDegrading() {
        assertThat(run(writing(world), call("write", "1"), DOWN).status()).isEqualTo(RunStatus.FAILED);
        assertThat(run(writing(world), call("lost", "2")).reason().kind()).isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);
        assertThat(world).containsExactly("1");
    }

    @Test
    void rulesComeBeforeTheModelAndTheFirstRouteIsTheDefault() {
        Orchestrator.Handler echo = Orchestrator.handler().skill(echo(), Key::new);
        try (ScriptedModel classifier = ScriptedModel.of(text("{\"route\":\"it\"}"), DOWN)) {
            Orchestrator desk = Orchestrator.builder("o")
                    .route("general", "", echo)
                    .route("billing", "Money", echo)
                    .route("it", "Computers", echo)
                    .rule(text -> text.contains("invoice"), "billing")
                    .classifier(classifier)
                    .build();

            assertThat(Stream.of("My invoice", "My laptop", "Hello")
                            .map(request -> runtime.run(desk, request).output().route()))
                    .containsExactly("billing", "it", "general");
        }
    }

    private RunResult<?> aboveAWrite(Agent.Builder agent, Object... answers) {
        Orchestrator desk = Orchestrator.builder("o")
                .route("all", "", Orchestrator.handler().agent(agent.build()).skill(writing(world), Key::new))
                .build();
        String id = runtime.run(desk, "Go").id();
        Stream.of(answers).forEach(this::answer);
        return runtime.handle(id).result();
    }

    @Test
    void aPersonsRefusalBlocksDegradingWhateverFailsAfterIt() {
        Agent.Builder agent = Agent.builder("a")
                .model(ScriptedModel.of(call("write", "1"), DOWN))
                .skills(writing(world).withApproval(in -> true));
        assertThat(aboveAWrite(agent, Approval.reject("No")).status()).isEqualTo(RunStatus.FAILED);
        assertThat(world).isEmpty();
    }

    @Test
    void aRefusalInsideAFinishedWaveBlocksDegrading() {
        Agent.Builder agent = Agent.builder("a")
                .model(ScriptedModel.of(
                        ScriptedModel.json(Plan.of(Plan.Task.of("t", "Write", "write", "{\"key\":\"1\"}")))))
                .strategy(Strategy.planExecute(Planning.defaults().withMaxReplans(0)))
                .skills(writing(world).withApproval(in -> true));
        assertThat(aboveAWrite(agent, Approval.reject("No")).status()).isEqualTo(RunStatus.FAILED);
        assertThat(world).isEmpty();
    }

    @Test
    void aBrokenGuardBlocksDegrading() {
        Agent.Builder agent = Agent.builder("a").model(ScriptedModel.of()).inputGuard((text, context) -> {
            throw new IllegalStateException("moderation is down");
        });
        assertThat(aboveAWrite(agent).reason().message()).contains("moderation is down");
        assertThat(world).isEmpty();
    }
}
