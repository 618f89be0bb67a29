package dev.agentharness.benchmarks.console;

import dev.agentharness.core.Bounds;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.llm.Usage;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.ContextPolicy;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the store holds, and the run that is listened to. */
final class Workload {
    static final int STEPS = 2_000;

    record Query(int number) {}

    record Log(List<String> lines) {}

    private static final Skill<Query, String> LOOK_UP = Skill.of(
            SkillSpec.of("look_up", "Finds a record", Effect.READ_ONLY),
            Query.class,
            String.class,
            (in, context) -> in.number() + "x".repeat(200));

    private Workload() {}

    /** Short runs in ten tenants, one in a hundred of them waiting; a long graph; and a long agent. */
    static void fill(HarnessRuntime runtime, int runs) {
        Agent<String> brief = agent("brief", 1);
        Flow<Integer, String> ticket = Flow.of("ticket", Integer.class, String.class, (number, run) -> {
            String answer = run.call("agent", brief, "Help");
            return number % 100 == 0 ? run.ask("review", answer, String.class, Duration.ofDays(1)) : answer;
        });
        for (int from = 0; from < runs; from += 200) {
            IntStream.range(from, Math.min(runs, from + 200))
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> runtime.run(
                                    ticket, i, RunOptions.id("ticket-" + i).caller("t" + i % 10, "ann")),
                            task -> new Thread(task).start()))
                    .toList()
                    .forEach(result -> {
                        if (result.join().status() == RunStatus.FAILED) {
                            throw new IllegalStateException(result.join().toString());
                        }
                    });
        }
        Graph<Log> graph = Graph.builder("long-graph", Log.class)
                .node(
                        "look",
                        LOOK_UP,
                        log -> new Query(log.lines().size()),
                        (log, line) -> new Log(Stream.concat(log.lines().stream(), Stream.of(line))
                                .toList()))
                .edge(Graph.START, "look")
                .branch("look", log -> log.lines().size() < STEPS ? "look" : Graph.END, "look", Graph.END)
                .maxVisits(STEPS)
                .build();
        var unused =
                runtime.run(graph, new Log(List.of()), RunOptions.id("graph")).output();
        var unusedToo = runtime.run(
                        agent("long-agent", STEPS / 2),
                        "Go",
                        RunOptions.id("agent").bounds(Bounds.defaults().withTurns(STEPS)))
                .output();
    }

    private static Agent<String> agent(String name, int calls) {
        ChatModel model = new ChatModel() {
            @Override
            public ChatReply chat(ChatRequest request, CallContext context) {
                int made = request.messages().size() / 2;
                Message reply = made < calls
                        ? Message.assistant("", ToolCall.of("c" + made, "look_up", "{\"number\":" + made + "}"))
                        : Message.assistant("Done");
                return ChatReply.of(reply, StopReason.COMPLETE, Usage.of(100, 10), name());
            }

            @Override
            public String name() {
                return "stub";
            }
        };
        return Agent.builder(name)
                .model(model)
                .skills(LOOK_UP)
                .maxSteps(calls + 1)
                .context(ContextPolicy.defaults().withWindow(10_000_000))
                .build();
    }

    static Flow<Integer, Integer> writes(CountDownLatch go, Duration work) {
        return Flow.of("writes", Integer.class, Integer.class, (steps, run) -> {
            go.await();
            for (int i = 0; i < steps; i++) {
                run.step("step-" + i, Effect.IDEMPOTENT, String.class, step -> {
                    Thread.sleep(work.toMillis());
                    return "x".repeat(200);
                });
            }
            return steps;
        });
    }
}
