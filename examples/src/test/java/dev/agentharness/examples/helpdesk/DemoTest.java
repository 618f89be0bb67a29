package dev.agentharness.examples.helpdesk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DemoTest {
    @TempDir
    Path folder;

    private List<String> run(Map<String, String> settings, String typed, Map<String, String> environment)
            throws Exception {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Properties properties = new Properties();
        properties.putAll(settings);
        new Demo(
                        properties,
                        new Terminal(new BufferedReader(new StringReader(typed)), new PrintStream(out, true, UTF_8)))
                .run(environment, folder);
        return out.toString(UTF_8).lines().toList();
    }

    private List<String> run(String text, String typed) throws Exception {
        return run(Map.of("ticket", text), typed, Map.of());
    }

    private List<String> stored(String collection, String field) throws Exception {
        try (TicketService service = new TicketService(folder.resolve("tickets.db"))) {
            return service.all(collection).values().stream()
                    .map(record -> record.get(field).asString())
                    .toList();
        }
    }

    @Test
    void aQuestionIsAnsweredFromTheKnowledgeBase() throws Exception {
        assertThat(run("How do I reach the VPN from home?", ""))
                .anyMatch(line -> line.contains("stand-in"))
                .anyMatch(line -> line.contains("kb_search"))
                .anyMatch(line -> line.startsWith("Answer: Connecting to the VPN"));
        assertThat(stored("tickets", "summary")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"My screen is broken", "How do I order a standing desk?", "打印机坏了 '); DROP TABLE records; --"})
    void anIncidentOrAnUnansweredQuestionOpensOneTicket(String text) throws Exception {
        assertThat(run(text, "")).contains("Answer: We opened ticket IT-1. Expect a reply within 8 hours.");
        assertThat(stored("tickets", "summary")).containsExactly(text);
    }

    @Test
    void aRejectedDraftIsRefinedAndReviewedAgain() throws Exception {
        assertThat(run("My phone was stolen", "Call the police too.\nyes\n"))
                .filteredOn(line -> line.startsWith("Review this draft"))
                .hasSize(2);
        assertThat(stored("notices", "text")).singleElement().asString().endsWith("Call the police too.");
    }

    @Test
    void aResetWaitsForItsApprovalAndCanBeAnsweredLater() throws Exception {
        String hint = run(Map.of("ticket", "I am locked out", "later", ""), "yes\n", Map.of()).stream()
                .filter(line -> line.contains("-Drun="))
                .findFirst()
                .orElseThrow();
        assertThat(stored("resets", "user")).isEmpty();
        assertThat(run(Map.of("run", hint.substring(hint.indexOf('=') + 1)), "yes\n", Map.of()))
                .anyMatch(line -> line.startsWith("Answer: A link"));
        assertThat(stored("resets", "user")).containsExactly("ann");
    }

    @Test
    void aRejectedResetIsNotMade() throws Exception {
        assertThat(run("Reset my password", "not by phone\nyes\n"))
                .contains("Answer: We could not reset your password.");
        assertThat(stored("resets", "user")).isEmpty();
    }

    @Test
    void theCrashModeRecoversWithOneTicket() throws Exception {
        assertThat(run(Map.of("crash", ""), "", Map.of()))
                .anyMatch(line -> line.contains("was killed"))
                .anyMatch(line -> line.contains("takes it over"))
                .last()
                .isEqualTo("New tickets in the ticket system: 1");
    }

    @Test
    void textCannotDriveTheTerminal() throws Exception {
        assertThat(run("broken \u001b[2J screen", "")).noneMatch(line -> line.contains("\u001b"));
    }

    @Test
    void aBlankRequestAndAMissingModelNameAreExplained() {
        assertThatThrownBy(() -> run(" ", "")).hasMessageContaining("text: must not be blank");
        assertThatThrownBy(() -> run(Map.of(), "", Map.of("OPENAI_BASE_URL", "http://127.0.0.1:1/v1")))
                .hasMessageContaining("OPENAI_MODEL");
        assertThatThrownBy(() ->
                        run(Map.of(), "", Map.of("ANTHROPIC_API_KEY", "k", "ANTHROPIC_BASE_URL", "http://127.0.0.1:1")))
                .hasMessageContaining("ANTHROPIC_MODEL");
    }
}
