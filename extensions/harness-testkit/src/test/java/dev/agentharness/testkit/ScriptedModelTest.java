package dev.agentharness.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScriptedModelTest {
    @Test
    void aRepeatedRequestGetsTheSameReplyAndAnUnusedTurnFails() {
        ScriptedModel model = ScriptedModel.of(ScriptedModel.text("one"), ScriptedModel.text("two"));

        assertThat(Stream.of("a", "a").map(question -> model.chat(question).text()))
                .containsExactly("one", "one");
        assertThatThrownBy(model::close).hasMessageContaining("1 unused");
    }

    @Test
    void aMissingTurnFailsEvenIfTheCallerSwallowedIt() {
        ScriptedModel model = ScriptedModel.of();

        assertThatThrownBy(() -> model.chat("hello")).isInstanceOf(AssertionError.class);
        assertThatThrownBy(model::assertFullyUsed).hasMessageContainingAll("no turn", "hello");
    }
}
