package dev.agentharness.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.Hashes;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.graph.GraphFlow;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.StopReason;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class FlowsTest {
    private static final String REVIEW = """
            prompts:
              draft: {text: "Old draft for {{text}}"}
            agents:
              writer: {instructions: Old voice}
              unrelated: {instructions: Not part of it}
            graphs:
              desk:
                state: {properties: {text: {type: string}}}
                start: review
                nodes:
                  review: {person: {question: state.text, answer: {type: boolean}}, next: Old}
                  Old: {agent: writer, prompt: draft, variables: {text: state.text}, set: {text: result}, next: loud}
                  loud: {skill: shout, input: {text: state.text}, set: {text: result.text}, next: END}
            """;
    private static final JsonNode INPUT = Json.parse("{\"text\": \"{{text}} $1\"}");

    @TempDir
    Path folder;

    /** Says what it was sent. */
    private static final class Echo implements ChatModel {
        @Override
        public String name() {
            return "echo";
        }

        @Override
        public ChatReply chat(ChatRequest request, CallContext context) {
            return ChatReply.of(
                    Message.assistant(
                            request.messages().stream().map(Message::text).collect(Collectors.joining("|"))),
                    StopReason.COMPLETE,
                    null,
                    name());
        }
    }

    private Definitions load(String text) throws IOException {
        return Samples.loader().model("main", new Echo()).load(Samples.write(folder, text));
    }

    private RunResult<JsonNode> run(String text, String input) throws IOException {
        try (Definitions definitions = load(text);
                HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            return runtime.run(definitions.flow("f"), Json.parse(input));
        }
    }

    private static String finish(HarnessRuntime runtime, String id) {
        runtime.pending(RunFilter.all()).items().stream()
                .filter(request -> request.run().id().equals(id))
                .forEach(request -> runtime.answer(request.id(), true, "ann"));
        return runtime.handle(id).result().output().path("text").asString();
    }

    @Test
    void aWaitingRunKeepsItsDefinitionThroughAReloadAndARestart() throws IOException {
        try (Definitions definitions = load(REVIEW);
                HarnessRuntime runtime = HarnessRuntime.open(folder.resolve("runs.db"))) {
            Flow<JsonNode, JsonNode> desk = definitions.flow("desk");
            Models models = definitions.models();
            runtime.run(desk, INPUT, RunOptions.id("reloaded"));
            runtime.run(desk, INPUT, RunOptions.id("restarted"));
            Samples.write(folder, REVIEW.replace("next: END", "next: NED"));
            assertThatThrownBy(definitions::reload).isInstanceOf(DefinitionException.class);
            Samples.write(folder, REVIEW.replace("Old", "New"));
            definitions.reload();
            assertThat(definitions.models()).isSameAs(models);
            runtime.run(desk, INPUT, RunOptions.id("new"));
            assertThat(finish(runtime, "reloaded")).isEqualTo("OLD VOICE|OLD DRAFT FOR {{TEXT}} $1!");
            assertThat(finish(runtime, "new")).isEqualTo("NEW VOICE|NEW DRAFT FOR {{TEXT}} $1!");
        }
        try (Definitions definitions = load(REVIEW.replace("Old", "Third")
                        .replace(
                                "text: {type: string}}",
                                "text: {type: string}, due: {type: string}}, required: [due]"));
                HarnessRuntime runtime = HarnessRuntime.builder()
                        .store(RunStore.sqlite(folder.resolve("runs.db")))
                        .flows(definitions.flows())
                        .build()) {
            assertThat(finish(runtime, "restarted")).isEqualTo("OLD VOICE|OLD DRAFT FOR {{TEXT}} $1!");
            RunHandle<JsonNode> run = runtime.handle("restarted");
            assertThat(((GraphFlow<JsonNode>) definitions.flow("desk"))
                            .graphOf(run)
                            .toMermaid())
                    .contains("Old")
                    .doesNotContain("Third");
            JsonNode pin = run.history().stream()
                    .filter(event -> event.label().equals("definition"))
                    .findFirst()
                    .orElseThrow()
                    .value();
            assertThat(pin.at("/prompts/draft").asString()).isEqualTo(Hashes.of("Old draft for {{text}}"));
            assertThat(pin.at("/source/agents").propertyNames()).containsExactly("writer");
        }
    }

    @Test
    void aRunWhoseSkillIsGonePausesAndSaysSo() throws IOException {
        try (Definitions definitions = load(REVIEW);
                HarnessRuntime runtime = HarnessRuntime.open(folder.resolve("runs.db"))) {
            runtime.run(definitions.flow("desk"), INPUT, RunOptions.id("a"));
        }
        try (Definitions definitions = Definitions.loader()
                        .model("main", new Echo())
                        .load(Samples.write(folder, REVIEW.replaceAll("loud: .*", "loud: {next: END}")));
                HarnessRuntime runtime = HarnessRuntime.builder()
                        .store(RunStore.sqlite(folder.resolve("runs.db")))
                        .flows(definitions.flows())
                        .build()) {
            assertThatThrownBy(() -> finish(runtime, "a")).hasMessageContaining("unknown skill \"shout\"");
            assertThat(runtime.handle("a").status()).isEqualTo(RunStatus.PAUSED);
        }
    }

    @Test
    void branchesFanOutAndMerge() throws IOException {
        RunResult<JsonNode> result = run("""
                graphs:
                  counter:
                    state: {properties: {count: {type: integer}}}
                    start: add
                    nodes:
                      add: {set: {count: state.count + 1}, next: END}
                  f:
                    state:
                      properties:
                        words: {type: array, items: {type: string}}
                        word: {type: string}
                        loud: {type: array}
                        count: {type: integer, default: 0}
                    reducers: {count: merged + branch - before}
                    start: {forEach: state.words, as: word, to: shout, join: split}
                    nodes:
                      shout:
                        skill: shout
                        input: {text: state.word}
                        set: {loud: "state.loud + [result.text]"}
                        onError: {to: count, set: {loud: "state.loud + [error.code]"}}
                        next: count
                      count: {subgraph: counter, next: split}
                      split:
                        next: {parallel: [{when: state.count == 3, to: one}, {when: state.count > 3, to: never}, two], join: done}
                      one: {set: {loud: "state.loud + [1]"}, next: done}
                      never: {set: {loud: "state.loud + [0]"}, next: done}
                      two: {set: {loud: "state.loud + [2]"}, next: done}
                      done: {next: END}
                """, "{\"words\": [\"a\", \"hush\", \"é\"]}");
        assertThat(result.output())
                .isEqualTo(
                        Json.parse(
                                "{\"words\": [\"a\", \"hush\", \"é\"], \"loud\": [\"A!\", \"REFUSED\", \"É!\", 1, 2], \"count\": 3}"));
    }

    @Test
    void valuesKeepTheirDigitsAndMustFitTheState() throws IOException {
        String file = """
                graphs:
                  f:
                    state: {properties: {amount: {type: number}, copy: {type: number}, twice: {type: number}, note: {type: string}, n: {type: integer}}}
                    start: [{when: state.note == null && state.amount > 1, to: copy}, {when: state.note == 'x', to: wrong}, broken]
                    nodes:
                      copy: {set: {copy: state.amount, twice: state.amount * 2.0, n: null}, next: END}
                      wrong: {set: {n: state.note}, next: END}
                      broken: {set: {n: state.n + 1}, next: END}
                """;
        assertThat(run(file, "{\"amount\": 2, \"n\": 1}").output())
                .hasToString("{\"amount\":2,\"copy\":2,\"twice\":4.0}");
        assertThat(run(file, "{\"amount\": 12345678901234567890.10}").output().get("copy"))
                .hasToString("12345678901234567890.10");
        assertThat(run(file, "{\"amount\": \"2\"}").output().get("twice")).hasToString("4.0");
        assertThatThrownBy(run(file, "{\"note\": \"x\"}")::output)
                .hasMessageContaining("n: string found, integer expected");
        assertThatThrownBy(run(file, "{\"note\": \"y\"}")::output).hasMessageContaining("graphs.f.nodes.broken.set.n");
        assertThatThrownBy(() -> run(file, "{\"amout\": 2}")).hasMessageContaining("amout");
    }

    @Test
    void anOrchestratorRoutesAndDegradesToAPipeline() throws IOException {
        String file = """
                agents:
                  strict: {strategy: direct, output: {type: object, required: [total]}}
                pipelines:
                  twice: {steps: [{skill: shout}, {skill: shout, input: {text: result.text + '?'}}]}
                orchestrators:
                  f:
                    routes:
                      rest: {description: Anything, skill: shout, skillInput: {text: input}}
                      bills: {description: Bills, when: "input.lowerAscii().contains('total')", agent: strict, pipeline: twice, pipelineInput: {text: input}}
                """;
        assertThat(run(file, "\"hi\"").output().at("/output/text").asString()).isEqualTo("HI!");
        assertThat(run(file, "\"Total\"").output().at("/output/text").asString())
                .isEqualTo("TOTAL!?!");
        assertThat(run(file, "\"{\\\"total\\\": 3}\"").output().get("output")).hasToString("{\"total\":3}");
    }

    @Test
    void anAgentSeesItsConversation() throws IOException {
        try (Definitions definitions = load("agents: {f: {}}");
                HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            Flow<String, String> agent = definitions.flow("f", String.class, String.class);
            runtime.run(agent, "one", RunOptions.id("1").conversation("chat"));
            assertThat(runtime.run(agent, "two", RunOptions.id("2").conversation("chat"))
                            .output())
                    .isEqualTo("one|one|two");
        }
    }
}
