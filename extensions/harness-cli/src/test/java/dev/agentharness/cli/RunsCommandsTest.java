package dev.agentharness.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.config.Definitions;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.Sensitive;
import dev.agentharness.testkit.Replay;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class RunsCommandsTest extends Workplace {
    @Test
    void listFiltersAndShowTellsHowToAnswer() {
        String request = waiting("w");
        greet("--input", "hi", "--id", "g", "--tenant", "acme").exited(0);
        assertThat(runs("list").exited(0).out()).hasLineCount(3).containsPattern("w +review +WAITING");
        assertThat(runs("list", "--status", "completed", "--json")
                        .exited(0)
                        .json()
                        .findValuesAsString("id"))
                .containsExactly("g");
        String cursor = runs("list", "--limit", 1).exited(0).err().strip().replaceFirst(".* ", "");
        assertThat(runs("list", "--after", cursor, "--json").json().findValuesAsString("id"))
                .containsExactly("w");
        runs("list", "--status", "busy").refused(2, "busy");
        assertThat(runs("show", "w").exited(0).out()).contains("Hello", "harness runs answer " + request);
        assertThat(runs("show", "g", "--tenant", "acme", "--json")
                        .exited(0)
                        .json()
                        .at("/events/0/value")
                        .asString())
                .isEqualTo("hi");
        runs("show", "g").refused(1, "no run \"g\"");
    }

    @Test
    void anAnswerIsCheckedAndUsedOnce() {
        String request = waiting("w");
        carryOn("answer", request, "x").refused(1, "2");
        carryOn("answer", "w", "Fine").refused(1, request);
        carryOn("answer", request, "Fine", "--tenant", "other").refused(1, "no open request");
        carryOn("resolve", request, "--retry").refused(1, "runs answer");
        runs("answer", request, "Fine", "--file", GREETER).refused(1, "Nothing was recorded");
        assertThat(carryOn("answer", request, "Fine", "--user", "bea")
                        .exited(0)
                        .json()
                        .get("reply")
                        .asString())
                .isEqualTo("Fine");
        assertThat(runs("show", "w", "--json").json().findValuesAsString("by")).contains("bea");
        carryOn("answer", request, "Again").refused(1, "no open request");
    }

    @Test
    void onlyTheNamedRunIsExecuted() {
        assertThat(runs("answer", waiting("due"), "Later").exited(0).err())
                .contains("An owner must pick up", "harness runs resume due");
        JsonNode before = runs("show", "due", "--json").exited(0).json();
        assertThat(before.get("status").asString()).isEqualTo("RUNNING");

        carryOn("answer", waiting("other"), "Fine").exited(0);
        runs("list").exited(0);
        assertThat(runs("show", "due", "--json").json()).isEqualTo(before);

        assertThat(carryOn("resume", "due").exited(0).out()).contains("Later");
    }

    @Test
    void anUnknownOutcomeIsResolvedInEachWay() {
        Supplier<String> lost =
                () -> desk("pay", "{\"order\": \"lost\"}", "--role", "cashier").request();
        String first = lost.get();
        carryOn("answer", first, "R-1").refused(1, "runs resolve");
        carryOn("resolve", first).refused(2, "--retry");
        String second = carryOn("resolve", first, "--retry").request();
        assertThat(carryOn("resolve", second, "--done", "R-1")
                        .exited(0)
                        .json()
                        .get("receipt")
                        .asString())
                .isEqualTo("R-1");
        assertThat(carryOn("resolve", lost.get(), "--not-done", "Not in the ledger")
                        .exited(1)
                        .err())
                .contains("Not in the ledger");
    }

    @Test
    void resumeRaisesOneBoundAndKeepsTheOthers() {
        assertThat(greet("--input", "hi", "--id", "it's", "--max-turns", 0, "--max-tokens", 5000)
                        .exited(4)
                        .err())
                .contains("harness runs resume 'it'\\''s'");
        assertThat(runs("resume", "it's").exited(0).err()).contains("An owner must pick up");
        runs("resume", "it's", "--file", GREETER).exited(4);
        assertThat(runs("resume", "it's", "--file", GREETER, "--max-turns", 5)
                        .exited(0)
                        .out())
                .isEqualTo("You said hi\n");
        assertThat(runs("show", "it's", "--json").json().findValuesAsString("maxTokens"))
                .hasSizeGreaterThan(2)
                .containsOnly("5000");
        runs("resume", "it's", "--file", GREETER).refused(1, "COMPLETED");
    }

    @Test
    void cancelEndsARunOnce() {
        String request = waiting("w");
        assertThat(runs("cancel", "w", "--json").exited(0).json().get("status").asString())
                .isEqualTo("CANCELLED");
        runs("cancel", "w").refused(1, "already CANCELLED");
        runs("answer", request, "Fine").refused(1, "no open request");
    }

    @Test
    void anExportReplays() throws IOException {
        greet("--input", "hi \u009b", "--id", "g").exited(0);
        Path recording = Files.writeString(
                folder.resolve("g.json"), runs("export", "g").exited(0).out());
        try (Definitions definitions =
                Definitions.loader().environment(model.environment()).load(GREETER)) {
            Replay.verify(recording, definitions.flow("greeter"));
        }
        assertThat(model.calls).hasValue(1);
        runs("export", "gone").refused(1, "no run");
    }

    @Test
    void storedTextCannotSteerTheTerminal() {
        String text = "\u001b[2J\u009b31m\u0007\r\u202e";
        List<Printed> all = List.of(
                greet("--input", text, "--id", "g"),
                desk("review", Json.object().put("draft", text).toString(), "--id", "w"),
                runs("show", "g"),
                runs("show", "w"),
                runs("export", "g"),
                runs("show", "g", "--json"));
        assertThat(all)
                .allSatisfy(printed -> assertThat(printed.out() + printed.err())
                        .containsIgnoringCase("\\u009b")
                        .doesNotContain("\u001b", "\u009b", "\u0007", "\r", "\u202e"));
        assertThat(all.get(5).json().get("output").asString()).isEqualTo("You said " + text);
    }

    @Test
    void aMistypedPathGetsNoDatabaseAndNoTables() throws Exception {
        Supplier<List<Printed>> commands = () -> List.of(
                runs("list"),
                runs("show", "a"),
                runs("export", "a"),
                runs("cancel", "a"),
                harness("console", "--db", db),
                runs("resume", "a"),
                runs("answer", "a", "b"),
                runs("resolve", "a", "--retry"));
        commands.get().forEach(printed -> printed.refused(1, "no database"));
        assertThat(folder.toFile().list()).containsExactly("skills");

        try (Connection other = DriverManager.getConnection("jdbc:sqlite:" + db);
                Statement sql = other.createStatement()) {
            sql.execute("CREATE TABLE customers (name TEXT)");
        }
        byte[] before = Files.readAllBytes(db);
        commands.get().forEach(printed -> printed.refused(1, "not a database of runs"));
        assertThat(db).hasBinaryContent(before);
    }

    @Test
    void theConsoleNamesAPortThatIsTaken() throws IOException {
        waiting("w");
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            harness("console", "--db", db, "--port", taken.getLocalPort()).refused(1, ":" + taken.getLocalPort());
        }
    }

    @Test
    void adviceMasksWhatTheSkillsCallSensitive() {
        assertThat(desk("confirm", "{\"order\": \"desk\", \"card\": \"4111-secret\"}")
                        .exited(3)
                        .err())
                .contains("\"desk\"", Sensitive.MASK)
                .doesNotContain("4111-secret");
    }
}
