package dev.agentharness.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class FileCommandsTest extends Workplace {
    @Test
    void aKnownIdGivesTheStoredAnswer() {
        assertThat(greet("--input", "hi", "--id", "a").exited(0).out()).isEqualTo("You said hi\n");
        assertThat(greet("--input", "hi", "--id", "a", "--json")
                        .exited(0)
                        .json()
                        .get("output")
                        .asString())
                .isEqualTo("You said hi");
        assertThat(model.calls).hasValue(1);
        greet("--input", "other", "--id", "a").refused(1, "another input");
    }

    @Test
    void inputIsText() {
        for (String text : List.of("@" + GREETER, "--help", "42", "{\"a\": 1", "${env:HOME}")) {
            assertThat(greet("--input", text).exited(0).out()).isEqualTo("You said " + text + "\n");
        }
    }

    @Test
    void anInputFileMayHaveAMarkAndCarriageReturns() throws IOException {
        Path file = Files.writeString(folder.resolve("in.txt"), "\uFEFFone\r\ntwo\r\n");
        assertThat(greet("--input-file", file).exited(0).out()).isEqualTo("You said one\ntwo\n");
        greet("--input-file", Files.writeString(file, "café", StandardCharsets.ISO_8859_1))
                .refused(1, "not UTF-8");
        greet("--input-file", folder.resolve("gone")).refused(1, "gone: no such file");
    }

    @Test
    void aRefusedRunMakesNoDatabase() {
        harness("run", GREETER, "greter", "--input", "hi", "--db", db).refused(1, "greeter");
        desk("review", "hello").refused(1, "must be JSON");
        desk("review", "{}").refused(1, "draft");
        greet().refused(2, "--input");
        assertThat(db).doesNotExist();
    }

    @Test
    void theCallerReachesSkills() {
        String order = "{\"order\": \"1\"}";
        assertThat(desk("pay", order).exited(1).err()).contains("FAILED").contains("harness: ");
        assertThat(desk("pay", order, "--tenant", "acme", "--user", "ann", "--role", "clerk", "--role", "cashier")
                        .exited(0)
                        .out())
                .contains("paid by ann of acme");
    }

    @Test
    void checkNamesFlowsOrMistakes() throws IOException {
        assertThat(harness("check", DESK, "--skills", skills).exited(0).out()).contains("review", "pay");
        harness("check", DESK).refused(1, "charge");
        Path wrong = Files.writeString(
                folder.resolve("wrong.yaml"), Files.readString(GREETER).replace("maxSteps", "maxStep"));
        assertThat(harness("check", wrong, "--json")
                        .exited(1)
                        .json()
                        .at("/mistakes/0")
                        .asString())
                .contains("wrong.yaml:13", "maxSteps");
        assertThat(model.calls).hasValue(0);
    }

    @Test
    void graphDrawsGraphsAlone() {
        assertThat(harness("graph", DESK, "review", "--skills", skills)
                        .exited(0)
                        .out())
                .startsWith("flowchart")
                .contains("ask");
        assertThat(harness("graph", DESK, "review", "--skills", skills, "--json")
                        .exited(0)
                        .json()
                        .get("nodes"))
                .isNotEmpty();
        harness("graph", GREETER, "greeter").refused(1, "not a graph");
    }

    @Test
    void aPackageIsPackedInstalledAndChecked() throws IOException {
        Path source = Files.createDirectories(folder.resolve("notes"));
        harness("skills", "check", source).refused(1, "no skill jar and no package");
        Files.writeString(source.resolve("SKILL.md"), "---\nname: notes\ndescription: Takes notes\n---\nBe brief.\n");
        assertThat(harness("skills", "check", source).exited(0).out()).isEqualTo("package notes\n");
        harness("skills", "pack", source, "--into", folder).refused(1, "version");
        Files.writeString(source.resolve("skill.yaml"), "version: 1.0.0\n");
        harness("skills", "pack", source, "--into", source).refused(1, "inside its package");
        String bundle = harness("skills", "pack", source, "--into", folder)
                .exited(0)
                .out()
                .strip();
        harness("skills", "install", bundle, "--into", skills).exited(0);
        assertThat(harness("skills", "check", skills).exited(0).out().lines())
                .containsExactly("package notes", "skill charge", "skill read_skill");

        harness("skills", "install", GREETER, "--into", skills).refused(1, "greeter.yaml");
        Files.writeString(skills.resolve("broken.jar"), "text");
        assertThat(harness("skills", "check", skills, "--json")
                        .exited(1)
                        .json()
                        .at("/problems/0")
                        .asString())
                .contains("broken.jar");
        harness("skills", "check", folder.resolve("gone")).refused(1, "no folder");
    }

    @Test
    void wrongArgumentsPointToTheHelp() {
        harness().refused(2, "harness --help");
        harness("runs", "lst").refused(2, "harness runs --help");
        assertThat(harness("runs", "resolve", "--help").exited(0).out()).contains("--not-done");
    }
}
