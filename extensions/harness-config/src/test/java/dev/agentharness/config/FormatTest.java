package dev.agentharness.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.testkit.ScriptedModel;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class FormatTest {
    private static final String GRAPH =
            "graphs:\n  g:\n    state: {properties: {score: {type: number}, text: {type: string}}}\n    start: a\n    nodes:\n      a:\n        ";

    @TempDir
    Path folder;

    static Stream<Arguments> mistakes() {
        return Stream.of(
                row(
                        "agents:\n  a:\n    maxStep: 3",
                        "3: agents.a.maxStep: unknown key \"maxStep\"; the nearest is \"maxSteps\""),
                row("agent: {}", "1: agent: unknown key \"agent\"; the nearest is \"agents\""),
                row(
                        "models:\n  x:\n    api_key: k",
                        "3: models.x.api_key: unknown key \"api_key\"; the nearest is \"apiKey\""),
                row("agents:\n  a: {}\n  a: {}", "3: duplicate key \"a\", first given on line 2"),
                row(
                        "agents:\n  a:\n    strategy: raect",
                        "3: agents.a.strategy: unknown value \"raect\"; the nearest is \"react\""),
                row("agents:\n  a:\n    maxSteps: 2.5", "3: agents.a.maxSteps: must be a whole number"),
                row("agents:\n  a:\n    maxSteps: 0", "3: agents.a.maxSteps: must be at least 1"),
                row("agents:\n  a:\n    instructions:", "3: agents.a.instructions: must be text, not empty"),
                row(
                        "agents:\n  a:\n    model: mian",
                        "3: agents.a.model: unknown model or route \"mian\"; the nearest is \"main\""),
                row(
                        "agents:\n  a:\n    skills:\n      - shot",
                        "4: agents.a.skills.0: unknown skill \"shot\"; the nearest is \"shout\""),
                row("agents:\n  a:\n    planning: {}", "3: agents.a.planning: is for the strategies"),
                row(
                        "agents:\n  a:\n    instructions: ${URL}",
                        "3: agents.a.instructions: ${URL} may stand only under \"models\""),
                row("agents:\n  a:\n    output: {type: strng}", "3: agents.a.output: not a valid JSON Schema"),
                row("agents:\n  a: &x {}", "2: YAML aliases are not supported"),
                row("agents:\n  a: {}\n  b: *x", "3: YAML aliases are not supported"),
                row("agents:\n  a:\n\tmodel: x", "3: not valid YAML"),
                row("agents: {}\n---\nagents: {}", "3: a second document"),
                row("", "1: expected keys"),
                row("a: " + "[".repeat(200), "1: nested deeper than the limit of 100"),
                row("#".repeat((1 << 20) + 1), " the file is over the limit of 1 MiB"),
                row(
                        "models:\n  x:\n    apiKey: ${NOPE}",
                        "3: models.x.apiKey: the environment variable NOPE is not set"),
                row("models:\n  x:\n    apiKey: ${NOPE:other}", "3: models.x.apiKey: write a reference as"),
                row("models:\n  x:\n    protocol: anthropic", "2: models.x: \"model\" is missing"),
                row(
                        "routes: {r: [main]}\nagents:\n  a: {maxSteps: 2.0}",
                        "3: agents.a: needs a \"model\", or router.default"),
                row("router:\n  cooldown: 30", "2: router.cooldown: must be a duration such as"),
                row("prompts:\n  p: {file: none.md}", "2: prompts.p.file: "),
                row(
                        "prompts: {p: {text: '{{who}}'}}\nagents:\n  a: {prompt: p}",
                        "3: agents.a.variables: \"who\" is missing"),
                row(GRAPH + "next: b", "7: graphs.g.nodes.a.next: unknown node \"b\""),
                row(
                        GRAPH + "next: [{when: state.scor > 1, to: a}, END]",
                        "7: graphs.g.nodes.a.next.0.when: unknown field \"scor\"; the nearest is \"score\""),
                row(
                        GRAPH + "next: [{when: state.score >, to: a}, END]",
                        "7: graphs.g.nodes.a.next.0.when: not valid CEL"),
                row(
                        GRAPH + "next: [{when: 1 + 1, to: a}, END]",
                        "7: graphs.g.nodes.a.next.0.when: must give true or false"),
                row(
                        GRAPH + "next: [{when: has(state.text), to: a}, END]",
                        "7: graphs.g.nodes.a.next.0.when: has() is always true"),
                row(GRAPH + "next: [{when: true, to: END}]", "7: graphs.g.nodes.a.next.0.when: the last choice"),
                row(
                        GRAPH + "set: {text: state.text.getClass()}\n        next: END",
                        "7: graphs.g.nodes.a.set.text: not valid CEL"),
                row(
                        GRAPH + "set: {txt: state.text}\n        next: END",
                        "7: graphs.g.nodes.a.set.txt: unknown field \"txt\"; the nearest is \"text\""),
                row(
                        GRAPH + "skill: shout\n        input: {}\n        next: END",
                        "8: graphs.g.nodes.a.input: \"text\" is missing"),
                row(
                        GRAPH + "flow: g\n        next: END",
                        "7: graphs.g.nodes.a.flow: a flow cannot contain itself: g > g"),
                row(GRAPH + "next: END\n      b: {next: END}", "2: graphs.g: Graph \"g\" is not valid"));
    }

    private static Arguments row(String text, String expected) {
        return Arguments.of(expected, text);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("mistakes")
    void aMistakeNamesItsFileLineAndCause(String expected, String text) throws IOException {
        Path file = Samples.write(folder, text);
        assertThatThrownBy(
                        () -> Samples.loader().model("main", ScriptedModel.of()).load(file))
                .isInstanceOfSatisfying(
                        DefinitionException.class,
                        e -> assertThat(e.mistakes()).singleElement().asString().startsWith(file + ":" + expected));
    }

    @Test
    void mistakesComeTogetherAndInJsonToo() throws IOException {
        Path file = Files.writeString(
                folder.resolve("desk.json"),
                "{\n\t\"agents\": {\n\t\t\"a\": {\"modle\": \"x\"},\n\t\t\"b\": {\"skils\": []}\n\t}\n}");
        assertThatThrownBy(() -> Samples.loader().load(file))
                .isInstanceOfSatisfying(
                        DefinitionException.class,
                        e -> assertThat(e.mistakes())
                                .satisfiesExactly(
                                        first -> assertThat(first)
                                                .startsWith(file + ":3:")
                                                .contains("nearest is \"model\""),
                                        second -> assertThat(second)
                                                .startsWith(file + ":4:")
                                                .contains("nearest is \"skills\"")));
    }

    @Test
    void aFileWithEveryKeyOfTheSchemaLoadsAndFitsItForAnEditor() {
        Path file = Samples.resource("everything.yaml");
        JsonNode sample = Document.read(file).value();
        assertThat(Definitions.schema().mistakes()).isEmpty();
        assertThat(Definitions.schema().conform(sample)).isEqualTo(sample);
        assertThat(Definitions.schema().tree().findValues("properties").stream()
                        .flatMap(keys -> keys.propertyNames().stream()))
                .contains("models", "maxSteps", "forEach")
                .allSatisfy(key -> assertThat(sample.findValue(key)).as(key).isNotNull());
        try (Definitions definitions = Samples.loader().load(file)) {
            assertThat(definitions.names()).containsExactly("greeter", "planner", "twice", "desk", "inner", "outer");
            assertThat(definitions.models().names()).containsExactly("usual", "east", "west", "deep");
        }
    }

    @Test
    void aFileSavedOnWindowsOrAsJsonIsTheSameDefinition() throws IOException {
        for (String name : List.of("everything.yaml", "voice.md")) {
            Files.writeString(
                    folder.resolve(name),
                    "\uFEFF" + Files.readString(Samples.resource(name)).replace("\n", "\r\n"));
        }
        Path json = Files.writeString(
                folder.resolve("everything.json"),
                "\uFEFF"
                        + Document.read(Samples.resource("everything.yaml"))
                                .value()
                                .toPrettyString());
        String clean = read(Samples.resource("everything.yaml"));
        assertThat(clean)
                .contains("Müller 株式会社", "Be brief.\\n")
                .isEqualTo(read(folder.resolve("everything.yaml")))
                .isEqualTo(read(json));
    }

    private static String read(Path file) {
        return Prompt.inlineFiles(Document.read(file), file).value().toString();
    }

    @Test
    void anotherEncodingIsRefusedRatherThanMisread() throws IOException {
        Path file = Files.writeString(
                folder.resolve("old.yaml"), "prompts: {p: {text: Müller}}", StandardCharsets.ISO_8859_1);
        assertThatThrownBy(() -> Samples.loader().load(file)).hasMessageContaining("not UTF-8");
    }
}
