package dev.agentharness.loop;

import static dev.agentharness.testkit.ScriptedModel.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.Routing;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.skills.Skill;
import dev.agentharness.testkit.CrashSweep;
import dev.agentharness.testkit.ScriptedModel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ContextUpkeepTest extends LoopFixture {
    private static final String GOAL = "Find the needle";

    private static String result(String key) {
        return "<" + key + ">" + "x".repeat(2048);
    }

    private static boolean isSummary(ChatRequest request) {
        return request.routing().purpose() == Routing.Purpose.SUMMARISE;
    }

    @Test
    void aLongResultIsStoredWholeAndReadInPages() {
        try (ScriptedModel model = ScriptedModel.of(
                call("echo", "0123456789abc"),
                ScriptedModel.call("read_result", Map.of("id", "call_1", "page", 2)),
                text("Done."))) {
            RunResult<String> result = runtime.run(
                    Agent.builder("a")
                            .model(model)
                            .skills(echo())
                            .context(ContextPolicy.defaults().withPageChars(10))
                            .build(),
                    "Go");

            assertThat(last(model.requests().get(1))).startsWith("0123456789\n[Page 1 of 2");
            assertThat(last(model.requests().get(2))).startsWith("abc\n");
            assertThat(runtime.handle(result.id()).history())
                    .anyMatch(event -> event.value().path("value").asString("").equals("0123456789abc"));
        }
    }

    @Test
    void withManySkillsTheModelSearches() {
        List<Skill<Key, String>> many = IntStream.range(0, 30)
                .mapToObj(i -> skill("task_" + (char) ('a' + i % 26) + i, Effect.READ_ONLY, (in, context) -> ""))
                .toList();
        try (ScriptedModel model = ScriptedModel.of(
                ScriptedModel.call("search_skills", Map.of("query", "write")), call("write", "1"), text("Done."))) {
            runtime.run(
                            Agent.builder("a")
                                    .model(model)
                                    .skills(many)
                                    .skills(writing(world))
                                    .context(ContextPolicy.defaults().withSearchAbove(20))
                                    .build(),
                            "Go")
                    .output();

            assertThat(model.requests())
                    .extracting(request -> request.tools().toString())
                    .containsExactly("[search_skills]", "[search_skills, write]", "[search_skills, write]");
            assertThat(world).containsExactly("1");
        }
    }

    @Test
    void anOverflowCompactsAndTriesAgainAndPassesTheCrashSweep() {
        CrashSweep.Report report = CrashSweep.verify(() -> {
            ChatModel small = answering(request -> {
                if (isSummary(request) || request.messages().get(0).text().contains("summary")) {
                    return Message.assistant(
                            isSummary(request)
                                    ? "Nothing yet"
                                    : "Fits: " + request.messages().size());
                }
                if (request.messages().size() > 6) {
                    throw new ModelException(ModelException.Kind.CONTEXT, "prompt is too long");
                }
                return call("echo", result("" + request.messages().size())).reply(request);
            });
            return CrashSweep.scenario(
                    Agent.builder("a").model(small).skills(echo()).build(), GOAL);
        });

        assertThat(report.undisturbed().output()).isEqualTo("Fits: 3");
    }

    /** Prints the figures that the manual gives. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void twoHundredTurnsFitTheWindowKeepTheirEssentialsAndRepeatTheirPrefix(boolean upkeep) {
        AtomicInteger turn = new AtomicInteger();
        List<ChatRequest> requests = new ArrayList<>();
        ChatModel model = answering(request -> {
            requests.add(request);
            if (isSummary(request)) {
                return Message.assistant("Looked at keys up to " + turn + ".");
            }
            String seen = request.messages().toString();
            assertThat(seen)
                    .contains(GOAL)
                    .contains(IntStream.rangeClosed(turn.get() - 4, turn.get())
                            .mapToObj(i -> i < 1 ? "" : result("k" + i))
                            .toList());
            return turn.incrementAndGet() == 200
                    ? Message.assistant("Found.")
                    : Message.assistant("", ToolCall.of("call_" + turn, "look", "{\"key\":\"k" + turn + "\"}"));
        });
        runtime.run(
                        Agent.builder("a")
                                .instructions("Search.")
                                .model(model)
                                .maxSteps(200)
                                .skills(skill("look", Effect.READ_ONLY, (in, context) -> result(in.key())))
                                .context(upkeep ? ContextPolicy.defaults().withWindow(32_000) : ContextPolicy.none())
                                .build(),
                        GOAL)
                .output();

        long bytes = 0;
        long repeated = 0;
        long largest = 0;
        byte[] before = {};
        for (ChatRequest request : requests) {
            byte[] now = (request.tools().stream()
                                    .map(tool -> tool.name() + tool.description() + tool.parameters())
                                    .toList()
                            + Json.tree(request.messages()).toString())
                    .getBytes(UTF_8);
            bytes += now.length;
            repeated += Arrays.mismatch(before, now);
            largest = Math.max(largest, now.length / 4);
            before = now;
        }
        System.out.printf(
                "Upkeep %s: %d requests, largest %d tokens, %.1f MB, %.1f%% repeated%n",
                upkeep, requests.size(), largest, bytes / 1e6, 100.0 * repeated / bytes);
        assertThat(largest <= 32_000).isEqualTo(upkeep);
        assertThat((double) repeated / bytes).isGreaterThan(0.85);
    }

    @Property(seed = "12", tries = 150)
    void everyRequestIsAValidHistoryWhateverTheWindowBatchAndCancelPoint(@ForAll long seed) {
        Random random = new Random(seed);
        List<ChatRequest> requests = new CopyOnWriteArrayList<>();
        AtomicInteger untilCancel = new AtomicInteger();
        AtomicInteger ids = new AtomicInteger();
        ChatModel model = answering(request -> {
            requests.add(request);
            int batch = isSummary(request) ? 0 : random.nextInt(5);
            return Message.assistant(
                    "Text",
                    Stream.generate(() -> ToolCall.of(
                                    "c" + ids.incrementAndGet(),
                                    List.of("read", "write", "absent").get(random.nextInt(3)),
                                    "{\"key\":\"" + "k".repeat(random.nextInt(900)) + "\"}"))
                            .limit(batch)
                            .toArray(ToolCall[]::new));
        });
        try (HarnessRuntime own = HarnessRuntime.inMemory()) {
            Skill.Handler<Key, String> cancelling = (in, context) -> untilCancel.decrementAndGet() == 0
                            && own.handle(context.runId()).cancel()
                    ? ""
                    : in.key();
            Agent<String> agent = Agent.builder("a")
                    .instructions("System")
                    .model(model)
                    .skills(
                            skill("read", Effect.READ_ONLY, cancelling),
                            skill("write", Effect.AT_MOST_ONCE, cancelling))
                    .context(ContextPolicy.defaults()
                            .withWindow(50 + random.nextInt(4_000))
                            .withPageChars(300 + random.nextInt(900)))
                    .build();
            for (int turn = 0; turn < 5; turn++) {
                untilCancel.set(random.nextInt(20));
                RunResult<String> result = own.run(
                        agent, "Question " + turn, RunOptions.id("t" + turn).conversation("chat"));
                assertThat(result.reason().code()).isIn("FINISHED", "OPERATOR", "TURN_LIMIT");
            }
        }
        assertThat(requests)
                .allSatisfy(LoopFixture::assertValid)
                .allMatch(request ->
                        isSummary(request) || request.messages().get(0).text().equals("System"));
    }
}
