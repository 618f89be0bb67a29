package dev.agentharness.benchmarks.wide;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.agentharness.benchmarks.common.Contender;
import dev.agentharness.benchmarks.common.Table;
import dev.agentharness.benchmarks.common.Work;
import dev.agentharness.config.Definitions;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.Subscription;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.OpenAiChatModel;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.ContextPolicy;
import dev.agentharness.mcp.McpConnection;
import dev.agentharness.mcp.McpHttpServer;
import dev.agentharness.mcp.McpService;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.CrashSweep;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times features at one size and at ten times that, to find what grows faster than its job. */
public final class Wide {
    record Key(int key) {}

    record Tally(int item, List<Integer> done) {}

    /** Prepares a job of some size, and gives the part to time. */
    private interface Job {
        Contender.Run prepare(int size) throws Exception;
    }

    private final HarnessRuntime runtime;

    private Wide(HarnessRuntime runtime) {
        this.runtime = runtime;
    }

    public static void main(String[] args) throws Exception {
        try (HarnessRuntime runtime = HarnessRuntime.builder()
                .store(RunStore.sqlite(Path.of(System.getProperty("sqlite.file"))))
                .build()) {
            Wide wide = new Wide(runtime);
            Table.head("Job", "Size", "ms", "Ten times the size, ms", "Growth");
            time("Skill calls over MCP on HTTP", 30, wide::mcp);
            time("Streamed tokens, to a listener", 2_000, wide::streaming);
            time("Skills: building an agent, and a run that searches them", 50, wide::skills);
            time("Eight results of so many KB", 100, size -> wide.loop(8, size, ContextPolicy.defaults()));
            time(
                    "Turns of 4 KB in a window of 16,000 tokens",
                    30,
                    size -> wide.loop(size, 4, ContextPolicy.defaults().withWindow(16_000)));
            time("One more turn in a conversation of so many", 40, wide::conversation);
            time("Resuming a run of so many steps", 1_000, wide::resume);
            time("A fan-out", 100, wide::fanOut);
            time("Listing runs, 100 to a page", 1_000, wide::listing);
            time("The crash sweep, over so many writes", 5, Wide::sweep);
            time("Loading a YAML graph of so many nodes, and one run", 20, wide::definition);
        }
        System.exit(0);
    }

    private static void time(String name, int size, Job job) throws Exception {
        median(job, size * 10, 1);
        double small = median(job, size, 5);
        double large = median(job, size * 10, 3);
        Table.row(name, size, small, large, large / small);
    }

    private static double median(Job job, int size, int rounds) throws Exception {
        double[] millis = new double[rounds];
        for (int i = 0; i < rounds; i++) {
            Contender.Run run = job.prepare(size);
            long start = System.nanoTime();
            run.run();
            millis[i] = (System.nanoTime() - start) / 1e6;
        }
        Arrays.sort(millis);
        return millis[rounds / 2];
    }

    private static ChatModel model(Function<ChatRequest, Message> rule) {
        return (request, context) -> ChatReply.of(rule.apply(request), StopReason.COMPLETE, null, "rules");
    }

    private static Skill<Key, String> skill(String name, int kilobytes) {
        return Skill.of(
                SkillSpec.of(name, "Reads " + name, Effect.READ_ONLY),
                Key.class,
                String.class,
                (in, context) -> Work.payload(in.key()).repeat(kilobytes));
    }

    private Contender.Run streaming(int tokens) throws IOException {
        byte[] body = ("data: {\"choices\":[{\"index\":0,\"delta\":{\"content\":\"word \"}}]}\n\n".repeat(tokens)
                        + "data: {\"choices\":[{\"index\":0,\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n")
                .getBytes(UTF_8);
        Semaphore listening = new Semaphore(0);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            listening.acquireUninterruptibly();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        Agent<String> agent = Agent.builder("stream")
                .model(OpenAiChatModel.builder()
                        .baseUrl("http://127.0.0.1:" + server.getAddress().getPort())
                        .model("m")
                        .build())
                .build();
        return () -> {
            RunHandle<String> run = runtime.start(agent, "Go");
            LongAdder heard = new LongAdder();
            try (Subscription events = run.events(
                    0,
                    event -> heard.add(
                            event.type() == EventType.TEXT_DELTA
                                    ? event.value().asString().length()
                                    : 0))) {
                listening.release();
                Work.expect(tokens * 5, run.result().output().length());
                events.catchUp();
            }
            Work.expect(tokens * 5L, heard.sum());
            server.stop(0);
        };
    }

    private Contender.Run skills(int count) {
        ChatModel model = model(request -> switch (request.messages().size()) {
            case 1 -> Message.assistant("", ToolCall.of("a", "search_skills", "{\"query\":\"s7\"}"));
            case 3 -> Message.assistant("", ToolCall.of("b", "s7", "{\"key\":1}"));
            default -> Message.assistant(request.messages().get(4).text());
        });
        return () -> Work.expect(
                Work.payload(1),
                runtime.run(
                                Agent.builder("skills")
                                        .model(model)
                                        .context(ContextPolicy.defaults().withSearchAbove(10))
                                        .skills(IntStream.range(0, count)
                                                .mapToObj(i -> skill("s" + i, 1))
                                                .toList())
                                        .build(),
                                "Go")
                        .output());
    }

    private Contender.Run loop(int turns, int kilobytes, ContextPolicy policy) {
        AtomicInteger calls = new AtomicInteger();
        Agent<String> agent = Agent.builder("loop")
                .context(policy)
                .maxSteps(turns + 1)
                .skills(skill("read", kilobytes))
                .model(model(request -> request.tools().isEmpty()
                        ? Message.assistant("A summary.")
                        : calls.incrementAndGet() > turns
                                ? Message.assistant("Done")
                                : Message.assistant("", ToolCall.of("c" + calls, "read", "{\"key\":" + calls + "}"))))
                .build();
        return () -> Work.expect("Done", runtime.run(agent, "Go").output());
    }

    private Contender.Run conversation(int turns) {
        Agent<String> agent = Agent.builder("chat")
                .model(model(request -> Message.assistant(
                        request.messages().size() + " " + Work.payload(1).substring(0, 200))))
                .build();
        RunOptions chat = RunOptions.defaults().conversation(UUID.randomUUID().toString());
        IntStream.range(0, turns)
                .forEach(turn -> runtime.run(agent, "Tell me more", chat).output());
        return () -> Work.expect(true, runtime.run(agent, "And?", chat).output().startsWith(2 * turns + 1 + " "));
    }

    private Contender.Run resume(int steps) {
        RunHandle<Integer> run = runtime.start(
                Flow.of(
                        "long",
                        Integer.class,
                        Integer.class,
                        (count, context) -> IntStream.range(0, count)
                                        .map(i -> context.step(
                                                        "read-" + i,
                                                        Effect.READ_ONLY,
                                                        String.class,
                                                        step -> Work.payload(i))
                                                .length())
                                        .sum()
                                + context.ask("more", "?", Integer.class, Duration.ofDays(1))),
                steps);
        run.result();
        return () -> {
            runtime.answer(run.pending().get(0).id(), 1, "benchmark");
            Work.expect(steps * 1024 + 1, run.result().output());
        };
    }

    private Contender.Run fanOut(int items) {
        List<Integer> all = IntStream.range(0, items).boxed().toList();
        Graph<Tally> graph = Graph.builder("fan", Tally.class)
                .node("work", (tally, run) -> new Tally(0, List.of(tally.item())))
                .fanOut(
                        Graph.START,
                        tally -> all,
                        (tally, item) -> new Tally(item, tally.done()),
                        "work",
                        Graph.END,
                        16)
                .edge("work", Graph.END)
                .build();
        return () -> Work.expect(
                all, runtime.run(graph, new Tally(-1, List.of())).output().done());
    }

    private Contender.Run listing(int runs) {
        Flow<Integer, Integer> flow = Flow.of("listed-" + runs, Integer.class, Integer.class, (n, run) -> n);
        IntStream.range(0, runs).forEach(n -> runtime.run(flow, n, RunOptions.id(flow.name() + "-" + n)));
        RunFilter filter = RunFilter.all().flow(flow.name());
        return () -> Work.expect(
                runs,
                Stream.iterate(
                                runtime.list(filter),
                                Objects::nonNull,
                                page -> page.next()
                                        .map(cursor -> runtime.list(filter.after(cursor)))
                                        .orElse(null))
                        .mapToInt(page -> page.items().size())
                        .sum());
    }

    private static Contender.Run sweep(int writes) {
        Flow<Integer, Integer> flow = Flow.of(
                "swept",
                Integer.class,
                Integer.class,
                (count, run) -> IntStream.range(0, count)
                        .map(i -> run.step("write-" + i, Effect.IDEMPOTENT, Integer.class, step -> 1))
                        .sum());
        return () -> Work.expect(
                writes,
                CrashSweep.verify(() -> CrashSweep.scenario(flow, writes))
                        .undisturbed()
                        .output());
    }

    private Contender.Run definition(int nodes) throws IOException {
        Path file = Files.writeString(
                Path.of(System.getProperty("sqlite.file") + ".yaml"),
                "graphs:\n  counted:\n    state: {properties: {n: {type: integer}}}\n    start: n0\n    nodes:\n"
                        + IntStream.range(0, nodes)
                                .mapToObj(i -> "      n%d: {set: {n: state.n + %d}, next: %s}\n"
                                        .formatted(i, i, i + 1 == nodes ? "END" : "n" + (i + 1)))
                                .collect(Collectors.joining()));
        return () -> {
            try (Definitions definitions = Definitions.loader().load(file)) {
                Work.expect(
                        nodes * (nodes - 1) / 2,
                        runtime.run(definitions.flow("counted"), Json.object().put("n", 0))
                                .output()
                                .get("n")
                                .asInt());
            }
        };
    }

    private Contender.Run mcp(int calls) {
        String token = UUID.randomUUID().toString();
        McpHttpServer server = McpService.builder("wide")
                .skills(SkillRegistry.of(List.of(skill("read", 1))))
                .build()
                .http(runtime, token)
                .start();
        McpConnection client = McpConnection.http(server.url().toString(), Map.of("Authorization", "Bearer " + token))
                .trustHints()
                .connect();
        SkillRegistry remote = SkillRegistry.of(client.skills());
        Flow<Integer, Long> flow = Flow.of(
                "remote",
                Integer.class,
                Long.class,
                (count, run) -> IntStream.range(0, count)
                        .filter(i -> SkillCaller.call(run, "call-" + i, remote, "read", "{\"key\":1}")
                                .success())
                        .count());
        return () -> Work.expect((long) calls, runtime.run(flow, calls).output());
    }
}
