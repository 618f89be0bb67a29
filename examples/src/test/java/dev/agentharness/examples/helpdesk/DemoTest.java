package dev.agentharness.examples.helpdesk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DemoTest {
    @TempDir
    Path folder;

    private List<String> run(String text, Map<String, String> environment) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Demo.run(text, environment, folder, new PrintStream(out, true, UTF_8));
        return out.toString(UTF_8).lines().toList();
    }

    private List<String> tickets() throws SQLException {
        return new TicketSystem(folder.resolve("tickets.db")).summaries();
    }

    @Test
    void aQuestionIsAnsweredFromTheKnowledgeBase() throws Exception {
        List<String> lines = run("How do I reach the VPN from home?", Map.of());

        assertThat(lines.get(0)).contains("stand-in");
        assertThat(lines)
                .anyMatch(line -> line.contains("called kb_search"))
                .last()
                .asString()
                .startsWith("Answer: Connecting to the VPN");
        assertThat(tickets()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"My screen is broken", "How do I order a standing desk?", "打印机坏了 '); DROP TABLE tickets; --"})
    void anIncidentOrAnUnansweredQuestionOpensOneTicket(String text) throws Exception {
        assertThat(run(text, Map.of())).last().asString().contains("IT-1");
        assertThat(tickets()).containsExactly(text);
    }

    @Test
    void textCannotDriveTheTerminal() throws Exception {
        assertThat(run("broken \u001b[2J screen", Map.of())).noneMatch(line -> line.contains("\u001b"));
    }

    @Test
    void aBlankRequestAndAMissingModelNameAreExplained() {
        assertThatThrownBy(() -> run(" ", Map.of())).hasMessageContaining("text: must not be blank");
        assertThatThrownBy(() -> run("help", Map.of("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")))
                .hasMessageContaining("OPENAI_MODEL");
        assertThatThrownBy(
                        () -> run("help", Map.of("ANTHROPIC_API_KEY", "k", "ANTHROPIC_BASE_URL", "http://127.0.0.1:1")))
                .hasMessageContaining("ANTHROPIC_MODEL");
    }
}
