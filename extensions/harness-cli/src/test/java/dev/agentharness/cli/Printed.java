package dev.agentharness.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.json.Json;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** What a command left behind. */
record Printed(int code, String out, String err) {
    Printed exited(int expected) {
        assertThat(code).as("%s%s", out, err).isEqualTo(expected);
        assertThat(err).doesNotContain("\tat ");
        return this;
    }

    /** Nothing but one line, which names the cause. */
    void refused(int expected, String cause) {
        assertThat(exited(expected).out).isEmpty();
        assertThat(err).contains(cause).hasLineCount(1);
    }

    JsonNode json() {
        return Json.parse(out);
    }

    /** The request that the advice on standard error names. */
    String request() {
        Matcher command =
                Pattern.compile("harness runs (?:answer|resolve) (\\w+) ").matcher(exited(3).err);
        assertThat(command.find()).as(err).isTrue();
        return command.group(1);
    }
}
