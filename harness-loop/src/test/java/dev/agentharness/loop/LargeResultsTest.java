package dev.agentharness.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RunOptions;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.skills.Skill;
import dev.agentharness.testkit.ScriptedModel;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LargeResultsTest extends LoopFixture {
    private static final ContextPolicy SMALL = ContextPolicy.defaults().withWindow(32_000);

    private static Skill<Key, String> giving(Effect effect, int characters) {
        return skill("big", effect, (in, context) -> "<" + in.key() + ">" + "x".repeat(characters));
    }

    @Test
    void oneTurnsResultsShareHalfOfTheWindowAndTheRestCanBeRead() {
        ToolCall[] calls = IntStream.range(0, 10)
                .mapToObj(i -> ToolCall.of("c" + i, "big", "{\"key\":\"" + i + "\"}"))
                .toArray(ToolCall[]::new);
        try (ScriptedModel model = ScriptedModel.of(
                request -> Message.assistant("", calls),
                ScriptedModel.call("read_result", Map.of("id", "c9", "page", 1)),
                ScriptedModel.text("Done."))) {
            runtime.run(
                            Agent.builder("a")
                                    .model(model)
                                    .context(SMALL)
                                    .skills(giving(Effect.READ_ONLY, 15_000))
                                    .build(),
                            "Go")
                    .output();

            assertThat(model.requests()).allMatch(request -> request.estimatedTokens() < 24_000);
            assertThat(last(model.requests().get(2))).startsWith("<9>xxx");
        }
    }

    @Test
    void anIdThatIsUsedAgainMeansItsLatestResult() {
        Transcript transcript = new Transcript(List.of(), List.of(), Message.user("Go"), SMALL);
        ToolCall call = ToolCall.of("same", "big", "{}");
        for (String key : List.of("old", "new")) {
            transcript.addResult(call, key + "x".repeat(500), true, true);
            transcript.compact(transcript.messages().size(), null);
            assertThat(transcript.page("same", 1)).startsWith(key);
            transcript.compact(transcript.messages().size(), "A summary");
        }
    }

    @Test
    void theNextTurnIsNotSentToAResultThatIsGone() {
        try (ScriptedModel model =
                ScriptedModel.of(call("big", "1"), ScriptedModel.text("One."), ScriptedModel.text("Two."))) {
            Agent<String> agent = Agent.builder("a")
                    .model(model)
                    .skills(giving(Effect.READ_ONLY, 40_000))
                    .build();
            runtime.run(agent, "1", RunOptions.id("1").conversation("chat")).output();
            runtime.run(agent, "2", RunOptions.id("2").conversation("chat")).output();

            assertThat(model.requests().get(2).messages().get(2).text())
                    .endsWith("[Page 1 of 3. The rest is no longer kept.]");
        }
    }

    @Test
    void aLargeResultHidesNoOtherWriteOfAStoppedTurn() {
        try (ScriptedModel model = ScriptedModel.of(
                call("big", "1"),
                call("write", "pay"),
                ScriptedModel.failure(ModelException.Kind.FATAL, "down"),
                ScriptedModel.text("Two."))) {
            Agent<String> agent = Agent.builder("a")
                    .model(model)
                    .context(SMALL)
                    .skills(giving(Effect.AT_MOST_ONCE, 200_000), writing(world))
                    .build();
            runtime.run(agent, "1", RunOptions.id("1").conversation("chat"));
            runtime.run(agent, "2", RunOptions.id("2").conversation("chat")).output();

            assertThat(model.requests().get(3).messages().get(1).text())
                    .contains("called big", "called write")
                    .hasSizeLessThan(1_000);
        }
    }

    @Test
    void theNamesOfTheBuiltInSkillsAreRefused() {
        Agent.Builder agent = Agent.builder("a")
                .model(ScriptedModel.of())
                .skills(skill("read_result", Effect.READ_ONLY, (in, context) -> ""));
        assertThatThrownBy(agent::build).hasMessageContaining("built-in");
    }
}
