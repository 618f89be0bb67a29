package dev.agentharness.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.json.Json;
import dev.agentharness.testkit.ScriptedModel;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Files that would load, and then do something other than what they say. */
class SilentMistakesTest {
    private static final String FIELDS =
            "text: {type: string}, any: {}, people: {type: array, items: {properties: {name: {}}}}";

    @TempDir
    Path folder;

    private Definitions load(String text) throws IOException {
        return Samples.loader().model("main", ScriptedModel.of()).load(Samples.write(folder, text));
    }

    private static String graph(String state, String node) {
        return "agents: {w: {}}\ngraphs:\n  f:\n    state: {%s}\n    start: a\n    nodes:\n      a: {%s, next: END}\n"
                .formatted(state, node);
    }

    private void assertRefused(String text, String expected) {
        assertThatThrownBy(() -> load(text))
                .isInstanceOfSatisfying(
                        DefinitionException.class,
                        e -> assertThat(e.mistakes()).singleElement().asString().contains(expected));
    }

    private JsonNode run(String text, String input) throws IOException {
        try (Definitions definitions = load(text);
                HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            return runtime.run(definitions.flow("f"), Json.parse(input)).output();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            models: {m: {apiKey: '${URL:-${OTHER}}'}}                     | m.apiKey: write a reference as
            models: {m: {apiKey: $MODEL_KEY}}                             | m.apiKey: write a reference as
            models: {m: {protocol: anthropic, model: m, apiKey: 123e456}} | m.apiKey: reads as a number
            {prompts: {p: {text: '{{a.b}}'}}, agents: {w: {prompt: p}}}   | "a.b" is missing
            {prompts: {p: {text: '{{a-b}}'}}, agents: {w: {prompt: p}}}   | "a-b" is missing
            agents: {w: {strategy: direct, skills: [shout]}}              | w.skills: the strategy direct calls no skill
            agents: {w: {output: {anyOf: [{items: {tpye: string}}]}}}     | output.anyOf.0.items.tpye: unknown keyword
            orchestrators: {o: {routes: {a: {description: A}, b: {description: B}}}} | o.routes.b: is never taken
            """)
    void inAFile(String text, String expected) {
        assertRefused(text, expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            properties: {n: {defualt: 3}}                  | n.defualt: unknown keyword "defualt"; the nearest is "default"
            properties: {n: {description: One, two}}       | n.two: unknown keyword
            properties: {n: {type: integer, default: '3'}} | n.default: must be of the type "integer"
            properties: {n: {type: boolean, default: no}}  | n.default: must be of the type "boolean"
            properties: {n: {$ref: '#/$defs/none'}}        | n.$ref: this schema has nothing at
            properties: {n: {pattern: '('}}                | n.pattern: Unclosed group
            properties: {text: {}}, required: [txt]        | required.0: unknown field "txt"
            properties: {}, type: string                   | state.type: must be object
            """)
    void inAState(String state, String expected) {
        assertRefused(graph(state, "set: {}"), expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            agent: w, input: state.text, timeout: 5s                       | a.timeout: leaves out the time inside an agent
            person: {question: state.text, answer: {}}, timeout: 1h        | a.timeout: has no effect
            person: {question: state.text, answer: {}}, retry: {attempts: 2} | a.retry: has no effect
            agent: w, input: {question: state.text}                        | a.input: must give a value of the type "string"
            skill: shout, input: {text: 2024-01-05}                        | would be worked out as a number
            skill: shout, input: {text: '01234'}                           | would be worked out as a number
            set: {any: 'state.people.map(p, p.nmae)'}                      | unknown field "nmae"
            set: {any: 'state.people[0].nmae'}                             | unknown field "nmae"
            set: {any: "state['txet']"}                                    | unknown field "txet"
            set: {any: state.people.size}                                  | unknown field "size"
            set: {any: 'state.people.filter(p, has(p.name))'}              | has() is always true
            set: {any: 'state.people.filter(p, true).all(p, has(p.name))'} | has() is always true
            set: {any: "'text' in state"}                                  | "in" is always true
            """)
    void inANode(String node, String expected) {
        assertRefused(graph("properties: {" + FIELDS + "}", node), expected);
    }

    @Test
    void loopsThatMakeOtherItemsOrHideAVariableAreNoMistake() throws IOException {
        String set = """
                set: {any: ["state.people.map(p, true, {'n': p.name})[0].n", "state.people.map(state, state.name)[0]", "state.people.exists_one(p, 'x' in [p.name])", 10 - 4]}""";
        assertThat(run(graph("x-note: n, properties: {" + FIELDS + "}", set), "{\"people\": [{\"name\": \"x\"}]}")
                        .get("any"))
                .hasToString("[\"x\",\"x\",true,6]");
    }

    @Test
    void aDefaultCountsBesideAReference() throws IOException {
        String state = "properties: {n: {$ref: '#/$defs/count', default: 3}}, $defs: {count: {type: integer}}";
        assertThat(run(graph(state, "set: {n: state.n + 1}"), "{}")).hasToString("{\"n\":4}");
    }

    @Test
    void sumsOnAMissingFieldSayWhyTheyFail() {
        assertThatThrownBy(() -> run(graph("properties: {n: {}}", "set: {n: state.n + 1}"), "{}"))
                .hasMessageContaining("A missing field is null");
    }

    @Test
    void neitherANodeNorAReducerLeavesAStateThatBreaksItsSchema() {
        assertThatThrownBy(() -> run(graph("properties: {n: {}}, required: [n]", "set: {n: null}"), "{\"n\": 1}"))
                .hasMessageContaining("n: the state requires it");
        assertThatThrownBy(() -> run("""
                graphs:
                  f:
                    state: {properties: {n: {type: integer}}}
                    reducers: {n: "[merged, branch]"}
                    start: {parallel: [a, b], join: END}
                    nodes: {a: {set: {n: 1}, next: END}, b: {set: {n: 2}, next: END}}
                """, "{}")).hasMessageContaining("n: array found, integer expected");
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aSubgraphThatIsUsedTwiceAtEachLevelIsBuiltOnce() throws IOException {
        String level =
                "  g%s: {state: {properties: {}}, start: a, nodes: {a: {subgraph: g%2$s, next: b}, b: {subgraph: g%2$s, next: END}}}\n";
        String file = "graphs:\n"
                + IntStream.range(0, 40)
                        .mapToObj(i -> level.formatted(i, i + 1))
                        .collect(Collectors.joining())
                + "  g40: {state: {properties: {}}, start: a, nodes: {a: {next: LAST}}}";
        try (Definitions definitions = load(file.replace("LAST", "END"))) {
            assertThat(definitions.names()).hasSize(41);
        }
        assertRefused(file, "unknown node \"LAST\"");
    }
}
