package dev.agentharness.system;

import static dev.agentharness.testkit.ScriptedModel.call;
import static dev.agentharness.testkit.ScriptedModel.text;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.agentharness.config.Definitions;
import dev.agentharness.console.Console;
import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.stats.FigureFilter;
import dev.agentharness.core.stats.Figures;
import dev.agentharness.core.store.PayloadCodec;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.AnthropicModel;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.EmbeddingModel;
import dev.agentharness.llm.EndpointLimits;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.llm.Part;
import dev.agentharness.llm.Price;
import dev.agentharness.llm.Route;
import dev.agentharness.llm.Routing;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.Briefing;
import dev.agentharness.loop.Checking;
import dev.agentharness.loop.Handover;
import dev.agentharness.loop.Orchestrator;
import dev.agentharness.loop.Planning;
import dev.agentharness.loop.RequestTopic;
import dev.agentharness.loop.Strategy;
import dev.agentharness.mcp.McpConnection;
import dev.agentharness.mcp.McpHttpServer;
import dev.agentharness.mcp.McpService;
import dev.agentharness.memory.LongTermMemory;
import dev.agentharness.memory.MemoryKey;
import dev.agentharness.memory.MemoryScope;
import dev.agentharness.memory.StructuredMemory;
import dev.agentharness.skills.AuditEvent;
import dev.agentharness.skills.Guards;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillContext;
import dev.agentharness.skills.SkillPipeline;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.testkit.CrashSweep;
import dev.agentharness.testkit.ScriptedModel;
import dev.agentharness.testkit.TestClock;
import dev.agentharness.testkit.eval.Comparison;
import dev.agentharness.testkit.eval.DataSet;
import dev.agentharness.testkit.eval.Evaluation;
import dev.agentharness.testkit.eval.Score;
import dev.agentharness.testkit.eval.Scorer;
import dev.agentharness.testkit.eval.Version;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.crypto.SecretKey;

/** The manual's Java snippets, by page, with what they take for granted. They are compiled and not run. */
@SuppressWarnings({"unused", "ReturnValueIgnored", "NonApiType", "ConstantField"})
abstract class ManualSnippets {
    record Triage(String queue) {}

    record Query(String text) {}

    record Seat(String side, int row) {}

    record Receipt(String id) {}

    record Refund(int amount) {}

    record Question(String text) {}

    record Findings(String text) {}

    interface Order {
        List<String> items();

        int total();

        String reservation();

        String summary();

        Order withReservation(String value);

        Order withTotal(int value);

        Order withApproval(boolean value);

        Order withLetter(String value);
    }

    interface Shop {
        int price(Order order);

        Receipt charge(Order order, String key);
    }

    static final class FakeTickets extends CopyOnWriteArrayList<String> {
        private static final long serialVersionUID = 1L;

        List<String> all() {
            return List.copyOf(this);
        }
    }

    HarnessRuntime runtime;
    RunStore store;
    ChatModel model;
    Agent<String> agent;

    abstract Agent<String> agent(ChatModel model);

    abstract Agent<String> triage(String prompt);

    abstract Flow<String, String> helpDesk(FakeTickets tickets);

    void agents1(ChatModel primary, ChatModel standby) throws Exception {
        Agent<Triage> triage = Agent.builder("triage")
                .instructions("Sort the request into a queue.")
                .model(ModelRouter.of(primary, standby))
                .skills(SkillRegistry.discover())
                .strategy(Strategy.react())
                .build(Triage.class);
    }

    void agents2(
            String text,
            Part image,
            String messageId,
            String chatId,
            String tenant,
            String user,
            Consumer<RunEvent> listener)
            throws Exception {
        RunHandle<String> turn = runtime.start(
                agent.messages(),
                Message.user(text, image),
                RunOptions.id(messageId).conversation(chatId).caller(tenant, user));
        turn.events(0, listener);
    }

    void agents3(Skill<Query, String> search, SkillPipeline<Query, String> invoices) throws Exception {
        Orchestrator desk = Orchestrator.builder("desk")
                .route(
                        "it",
                        "Computers and accounts",
                        Orchestrator.handler().agent(agent).skill(search, Query::new))
                .route("billing", "Invoices", Orchestrator.handler().pipeline(invoices, Query::new))
                .rule(text -> text.contains("invoice"), "billing")
                .classifier(model)
                .build();
    }

    void console1(SkillRegistry registry, ModelRouter router, LongTermMemory lessons) {
        System.out.println(Console.start(runtime).url());

        Console console = Console.builder(runtime)
                .port(8080)
                .skills(registry)
                .models(router)
                .memory(lessons)
                .start();
    }

    interface Logins {
        Optional<Caller> callerOf(String header);
    }

    void console2(Logins logins) {
        Console.builder(runtime)
                .authenticator(headers -> headers.first("Authorization").flatMap(logins::callerOf))
                .start();
    }

    void definitions1() throws Exception {
        try (Definitions definitions =
                        Definitions.loader().skills(SkillRegistry.discover()).load(Path.of("agents.yaml"));
                HarnessRuntime runtime = HarnessRuntime.builder()
                        .store(store)
                        .flows(definitions.flows())
                        .build()) {
            String answer = runtime.run(definitions.flow("greeter", String.class, String.class), "Hello")
                    .output();
        }
    }

    void figures1() throws Exception {
        Figures week = runtime.figures(
                FigureFilter.since(Instant.now().minus(Duration.ofDays(7))).withTenant("acme"));
        Optional<String> worst = week.mostFailedSkill().map(Figure::name);
    }

    void figures2(List<Skill<?, ?>> skills) throws Exception {
        Planning planning = Planning.defaults().withBriefing("figures", Briefing.figures(Duration.ofDays(7), skills));
    }

    void graphs1(Skill<List<String>, String> reserve, Skill<String, String> release, Agent<String> writer)
            throws Exception {
        Graph<Order> graph = Graph.builder("orders", Order.class)
                .node("reserve", reserve, Order::items, Order::withReservation)
                .node("price", (order, run) -> order.withTotal(order.items().size() * 10))
                .person("approve", Order::items, Boolean.class, Duration.ofDays(3), Order::withApproval)
                .node("confirm", writer, Order::summary, Order::withLetter)
                .parallel(Graph.START, List.of("reserve", "price"), "confirm")
                .edge("reserve", "confirm")
                .branch("price", order -> order.total() > 1_000 ? "approve" : "confirm", "approve", "confirm")
                .edge("approve", "confirm")
                .edge("confirm", Graph.END)
                .compensate("reserve", release, Order::reservation)
                .build();
    }

    void mcp1(String url, String token) throws Exception {
        try (McpConnection files = McpConnection.stdio("mcp-server-filesystem", "/srv/docs")
                .prefix("fs_")
                .effect("read_text_file", Effect.READ_ONLY)
                .connect()) {
            Agent<String> agent = Agent.builder("librarian")
                    .model(model)
                    .skills(files.skills())
                    .build();
            runtime.run(agent, "What does the travel policy say about trains?");
        }

        McpConnection.http(url, Map.of("Authorization", "Bearer " + token))
                .trustHints()
                .connect();
    }

    void mcp2(SkillRegistry registry, String token) throws Exception {
        McpService service = McpService.builder("helpdesk")
                .skills(registry)
                .flow(agent, "Answers a question about IT")
                .caller(Caller.of("acme", "mcp", "support"))
                .build();
        HarnessRuntime runtime =
                HarnessRuntime.builder().store(store).flows(service.flows()).build();

        McpHttpServer server = service.http(runtime, token).port(8931).start(); // http://127.0.0.1:8931/mcp
        service.serveStdio(runtime, System.in, System.out); // or this; log to stderr
    }

    void memory1(EmbeddingModel model, ChatModel chat) throws Exception {
        LongTermMemory memory = LongTermMemory.lucene(Path.of("memory")) // or .postgres(pool)
                .embeddings(model)
                .open();

        Agent<String> analyst = Agent.builder("analyst")
                .model(chat)
                .strategy(Strategy.pdca(
                        Planning.defaults().withBriefing("memory", memory.briefing()),
                        Checking.defaults().withLearner(memory.learner())))
                .build();
    }

    void memory2(LongTermMemory memory) throws Exception {
        if (memory.needsReindex()) {
            memory.reindex();
        }
    }

    void memory3(Path runsFile, PayloadCodec runsCodec, Caller caller, SkillContext context) throws Exception {
        MemoryKey<Seat> SEAT = MemoryKey.of("seat", Seat.class);
        MemoryKey<String> AIRLINE = MemoryKey.of("airline", String.class).sharedWithinTenant();

        StructuredMemory values = StructuredMemory.sqlite(runsFile).encodedWith(runsCodec); // or .postgres(runsPool)

        values.put(caller, SEAT, new Seat("aisle", 3));
        Optional<Seat> seat = values.get(context.caller(), SEAT); // in a skill
        Agent.builder("travel").skills(values.skills(SEAT, AIRLINE));
    }

    void memory4(LongTermMemory memory, StructuredMemory values, String id) throws Exception {
        MemoryScope ann = MemoryScope.user("acme", "ann"); // or MemoryScope.wholeTenant("acme")
        memory.list(ann, null, 50);
        memory.search(ann, "printer", 10);
        memory.erase(ann, id);
        memory.erase(ann);
        values.list(ann, null, 50);
        values.erase(ann, "seat");
        values.erase(ann);
    }

    void models1(String key, String name, byte[] bytes) throws Exception {
        ChatModel claude = AnthropicModel.builder()
                .apiKey(key)
                .model(name)
                .adaptiveThinking()
                .build();
        ChatReply reply = claude.chat(
                ChatRequest.of(Message.user("What is this?", Part.image(bytes, "image/png"))),
                CallContext.onText(System.out::print, () -> System.out.println("[starting over]")));
    }

    void models2(ChatModel east, ChatModel west, ChatModel standby, ChatModel small, ChatModel checker)
            throws Exception {
        ModelRouter router = ModelRouter.builder(
                        Route.weighted(Map.of(east, 3, west, 1)).then(standby))
                .route("cheap", Route.of(small))
                .route(Routing.Purpose.CHECK, Route.of(checker))
                .limits(east.name(), EndpointLimits.perMinute(500, 200_000).withConcurrentCalls(50))
                .prices(Map.of(east.name(), Price.perMillion(2.5, 10).withCache(0.25, 2.5)))
                .build();
    }

    void runs1(Shop shop) throws Exception {
        Flow<Order, Receipt> checkout = Flow.of("checkout", Order.class, Receipt.class, (order, run) -> {
            int price = run.step("price", Effect.READ_ONLY, Integer.class, step -> shop.price(order));
            if (price > 1_000 && !run.ask("approve", order, Boolean.class, Duration.ofDays(3))) {
                throw new RefusedException("Not approved");
            }
            return run.step(
                    "charge", Effect.IDEMPOTENT, Receipt.class, step -> shop.charge(order, step.idempotencyKey()));
        });
    }

    void skills1(Skill<Refund, Receipt> refund, Skill<Refund, Receipt> refundByHand, List<AuditEvent> log)
            throws Exception {
        Skill<Refund, Receipt> guarded = refund.withSpec(
                        spec -> spec.withRoles("finance").withTimeout(Duration.ofSeconds(20)))
                .withApproval(in -> in.amount() > 100)
                .with(Guards.audit(log::add), Guards.rateLimit(10, Duration.ofSeconds(1)), Guards.circuitBreaker())
                .withFallback(refundByHand);
    }

    void stores1(Path file, SecretKey currentKey, SecretKey retiredKey) throws Exception {
        RunStore store = RunStore.sqlite(file).encodedWith(PayloadCodec.aesGcm(currentKey, retiredKey));
    }

    void teams1(Agent<String> researcher) throws Exception {
        Agent<String> lead = Agent.builder("lead")
                .model(model)
                .skills(researcher.asSkill("Finds sources"))
                .build();
    }

    void teams2(Agent<String> triage, Agent<String> billing) throws Exception {
        Handover support = Handover.of("support", triage, "Everything else").and(billing, "Invoices and refunds");
    }

    void teams3(Agent<String> researcher) throws Exception {
        RequestTopic<Question, Findings> research = RequestTopic.of(
                        "researcher", "question", Question.class, Findings.class, Effect.READ_ONLY)
                .withTimeout(Duration.ofMinutes(2))
                .withFallback((question, run) -> new Findings("Nothing was found."));

        Flow<Integer, Integer> member = Flow.of("researcher", Integer.class, Integer.class, (shift, run) -> {
            int served = 0;
            while (served < shift
                    && research.serve(
                            run,
                            "question-" + served,
                            Duration.ofHours(1),
                            (asked, own) -> new Findings(
                                    own.call("look", researcher, asked.message().text())))) {
                served++;
            }
            return served;
        });
        Flow<String, Findings> asker = Flow.of(
                "writer",
                String.class,
                Findings.class,
                (subject, run) -> research.request(run, "research", new Question(subject)));
    }

    void testing1() throws Exception {
        try (ScriptedModel model = ScriptedModel.of(call("look_up", Map.of("user", "ann")), text("Found you."));
                HarnessRuntime runtime = HarnessRuntime.builder()
                        .store(RunStore.inMemory())
                        .clock(TestClock.skipping())
                        .build()) {
            assertEquals("Found you.", runtime.run(agent(model), "Who am I?").output());
        }
    }

    void testing2(String request) throws Exception {
        CrashSweep.verify(() -> {
            FakeTickets tickets = new FakeTickets();
            return CrashSweep.scenario(helpDesk(tickets), request)
                    .observing(tickets::all)
                    .answering(question -> true);
        });
    }

    void testing3(ChatModel judge, String livePrompt, String draftPrompt, String modelName) throws Exception {
        Evaluation<String> evaluation = Evaluation.builder(DataSet.read(Path.of("cases.jsonl")), String.class)
                .scorer(Scorer.exact())
                .scorer(Scorer.code("short", (example, output) -> Score.of(output.length() < 200)))
                .scorer(Scorer.model("fit", judge, "The queue suits the request."))
                .concurrency(8)
                .onProgress(progress -> System.out.println(progress.done() + "/" + progress.total()))
                .build();
        try (HarnessRuntime runtime = HarnessRuntime.open(Path.of("evaluations.db"))) {
            Comparison comparison = evaluation.compare(
                    runtime,
                    Version.of("live", triage(livePrompt), livePrompt, modelName),
                    Version.of("draft", triage(draftPrompt), draftPrompt, modelName));
            System.out.println(comparison.table());
            comparison.assertNoWorse(0.02);
        }
    }
}
