package dev.agentharness.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.json.Json;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;

class TerminalTest {
    @Property(seed = "1", tries = 300)
    void escapingKeepsJsonAndLeavesNoControl(@ForAll @CharRange(from = 0, to = 0xff) String text) {
        assertThat(Json.parse(Terminal.safe(Json.tree(text).toString())).stringValue())
                .isEqualTo(text);
        assertThat(Terminal.safe(text).chars().filter(Character::isISOControl)).allMatch(c -> c == '\n' || c == '\t');
    }
}
