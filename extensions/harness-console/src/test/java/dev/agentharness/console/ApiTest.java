package dev.agentharness.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.Sensitive;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.loop.Agent;
import dev.agentharness.memory.Lesson;
import dev.agentharness.memory.LongTermMemory;
import dev.agentharness.memory.MemoryKey;
import dev.agentharness.memory.StructuredMemory;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillMethod;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.Replay;
import dev.agentharness.testkit.ScriptedModel;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ApiTest {
    @TempDir
    Path folder;

    private final Shop shop = new Shop();
    private HarnessRuntime runtime;
    private Console console;
    private Client api;

    @BeforeEach
    void open() {
        runtime = HarnessRuntime.open(folder.resolve("runs.db"));
        console = Console.builder(runtime).flows(shop.graph).start();
        api = Client.of(console);
    }

    @AfterEach
    void close() {
        console.close();
        runtime.close();
    }

    private JsonNode rested(String id) {
        runtime.handle(id).result();
        return api.get("/api/runs/" + id).ok();
    }

    private Client.Reply reply(String id, String verb, String body) {
        return api.post(
                "/api/runs/" + id + "/requests/"
                        + rested(id).at("/pending/0/id").asString() + "/" + verb,
                body);
    }

    @Test
    void aRunIsStartedAnsweredResolvedAndExportedAsAReplay() throws IOException {
        shop.chargeBreaks.set(true);
        api.post("/api/runs", Shop.order("a")).ok();
        assertThat(rested("a").at("/reason/kind").asString()).isEqualTo("ANSWER");
        assertThat(api.get("/api/runs/a/graph")
                        .ok()
                        .get("nodes")
                        .valueStream()
                        .filter(node -> node.get("status").asString().equals("current")))
                .extracting(node -> node.get("id").asString())
                .containsExactly("approve");
        assertThat(reply("a", "answer", "{'value':'perhaps'}").refusal()).isEqualTo("400 INVALID_VALUE");
        reply("a", "answer", "{'value':true}").ok();
        rested("a");
        assertThat(api.get("/api/requests").ok().at("/items/0/kind").asString()).isEqualTo("UNKNOWN_OUTCOME");
        reply("a", "resolve", "{'outcome':'DONE','value':7}").ok();

        JsonNode done = rested("a");
        assertThat(done.at("/output/total").asInt()).isEqualTo(7);
        assertThat(done.get("events").asInt())
                .isEqualTo(runtime.handle("a").history().size());
        assertThat(api.get("/api/runs/a/events").ok().findValuesAsString("by")).containsOnly("console");
        Replay.verify(
                Files.writeString(
                        folder.resolve("a.json"), api.get("/api/runs/a/export").text()),
                shop.graph);
    }

    @Test
    void aRunIsPausedResumedAndCancelled() {
        api.post("/api/runs", Shop.order("a")).ok();
        rested("a");
        assertThat(api.post("/api/runs/a/resume", "").refusal()).isEqualTo("409 NOT_RESUMABLE");
        api.post("/api/runs/a/pause", "").ok();
        assertThat(rested("a").at("/run/status").asString()).isEqualTo("PAUSED");
        api.post("/api/runs/a/resume", "").ok();
        assertThat(rested("a").at("/run/status").asString()).isEqualTo("WAITING");
        api.post("/api/runs/a/cancel", "").ok();
        assertThat(rested("a").at("/run/status").asString()).isEqualTo("CANCELLED");
        assertThat(api.post("/api/runs/a/pause", "").refusal()).isEqualTo("409 RUN_OVER");
    }

    @Test
    void aNodeShowsItsStatesAndIsForkedWithAnEdit() {
        api.post("/api/runs", Shop.order("a")).ok();
        rested("a");
        JsonNode step = api.get("/api/runs/a/events/2").ok();
        assertThat(List.of(
                        step.at("/stateBefore/total").asInt(),
                        step.at("/stateAfter/total").asInt()))
                .containsExactly(0, 10);

        assertThat(api.post("/api/runs/a/fork", "{'sequence':2,'replacement':{'total':'many'}}")
                        .refusal())
                .isEqualTo("400 INVALID_VALUE");
        assertThat(api.post("/api/runs/a/fork", "{'sequence':2,'replacement':{'card':'[REDACTED]'}}")
                        .status())
                .isEqualTo(400);
        api.post("/api/runs/a/fork", "{'sequence':2,'id':'b','replacement':{'total':99}}")
                .ok();
        reply("b", "answer", "{'value':true}").ok();
        assertThat(runtime.handle("b").as(Shop.Order.class).result().output())
                .isEqualTo(new Shop.Order("desk", 99, true, "4111-secret!"));
    }

    @Test
    void sensitiveFieldsAndOptionsAreShownNowhere() {
        runtime.run(
                shop.graph,
                new Shop.Order("desk", 0, false, "4111-secret"),
                RunOptions.id("a").option("key", "secret"));
        assertThat(api.get("/api/requests").text()).contains("desk").doesNotContain("secret");
        reply("a", "answer", "{'value':true}").ok();
        rested("a");
        for (String view : List.of("", "/events", "/events/1", "/events/2", "/stream")) {
            assertThat(api.get("/api/runs/a" + view).text())
                    .as(view)
                    .contains(Sensitive.MASK)
                    .doesNotContain("secret");
        }
    }

    @Test
    void aTurnShowsWhatLedToItWithLongResultsClippedAndSecretsMasked() {
        record Login(String user, @Sensitive String pin) {}
        var skill = Skill.of(
                SkillSpec.of("log_in", "Logs in", Effect.READ_ONLY),
                Login.class,
                String.class,
                (in, context) -> "x".repeat(50_000));
        ModelRouter router = ModelRouter.of(ScriptedModel.of(
                ScriptedModel.call("log_in", new Login("ann", "pin-secret")), ScriptedModel.text("Done")));
        runtime.run(Agent.builder("desk").model(router).skills(skill).build(), "Let me in", RunOptions.id("a"))
                .output();
        long turn = runtime.handle("a").history().stream()
                .filter(event -> event.label().equals("model"))
                .mapToLong(RunEvent::sequence)
                .max()
                .orElseThrow();

        try (Console full =
                Console.builder(runtime).skills(skill).models(router).start()) {
            Client client = Client.of(full);
            JsonNode before = client.get("/api/runs/a/events/" + turn).ok().get("conversation");
            assertThat(before.get("input").asString()).isEqualTo("Let me in");
            assertThat(before.get("events").findValuesAsString("label")).containsExactly("model", "skill:log_in");
            assertThat(before.at("/events/1/clipped").asBoolean()).isTrue();
            assertThat(before.toString())
                    .contains("ann")
                    .doesNotContain("pin-secret")
                    .hasSizeLessThan(5_000);
            assertThat(client.get("/api/runs/a/events/" + before.at("/events/1/sequence"))
                            .ok()
                            .at("/event/value/value")
                            .asString())
                    .hasSize(50_000);
            assertThat(client.get("/api/skills").ok().at("/items/0/name").asString())
                    .isEqualTo("log_in");
            assertThat(client.get("/api/models").ok().at("/items/0/calls").asInt())
                    .isEqualTo(2);
            assertThat(client.get("/api/figures").ok().findValuesAsString("name"))
                    .contains("log_in", "desk");
        }
    }

    @Test
    void listsAreFilteredAndPaged() {
        Flow<String, String> echo = Flow.of("echo", String.class, String.class, (text, run) -> text);
        IntStream.range(0, 5).forEach(i -> runtime.run(echo, "hi", RunOptions.id("e" + i)));
        api.post("/api/runs", Shop.order("a")).ok();
        rested("a");
        assertThat(api.get("/api/runs?status=WAITING").ok().findValuesAsString("id"))
                .containsExactly("a");
        JsonNode first = api.get("/api/runs?flow=echo&limit=3").ok();
        JsonNode second = api.get(
                        "/api/runs?flow=echo&limit=3&after=" + first.get("next").asString())
                .ok();
        assertThat(Stream.of(first, second).flatMap(page -> page.findValuesAsString("id").stream()))
                .containsExactlyInAnyOrder("e0", "e1", "e2", "e3", "e4");
        assertThat(api.get("/api/runs?before=2001-01-01T00:00:00Z").ok().get("items"))
                .isEmpty();
        assertThat(api.get("/api/runs/a/events?after=1&limit=2").ok().findValuesAsString("sequence"))
                .containsExactly("2", "3");
    }

    @Test
    void anyRunIdSurvivesTheAddress() {
        Flow<String, String> echo = Flow.of("echo", String.class, String.class, (text, run) -> text);
        String odd = "a/%+?#& é<\"\\";
        Random seeded = new Random(9);
        for (int i = 0; i < 20; i++) {
            String id = seeded.ints(6, 0, odd.length())
                    .mapToObj(at -> odd.substring(at, at + 1))
                    .collect(Collectors.joining("", "r", "z"));
            runtime.run(echo, "hi", RunOptions.id(id));
            assertThat(api.get("/api/runs/" + URLEncoder.encode(id, UTF_8).replace("+", "%20"))
                            .ok()
                            .at("/run/id")
                            .asString())
                    .isEqualTo(id);
        }
    }

    @Test
    void badInputIsRefusedByName() {
        api.post("/api/runs", Shop.order("a")).ok();
        Map.of(
                        "/api/runs?status=LOST",
                        "status",
                        "/api/runs?limit=0",
                        "limit",
                        "/api/runs?from=today",
                        "from",
                        "/api/runs?stauts=x",
                        "stauts",
                        "/api/runs?after=x",
                        "cursor",
                        "/api/runs/b",
                        "no run",
                        "/api/runs/a/events/999",
                        "no event",
                        "/api/runs/a/stream?after=999",
                        "no event")
                .forEach((path, cause) -> {
                    Client.Reply reply = api.get(path);
                    assertThat(reply.status()).as(path).isIn(400, 404);
                    assertThat(reply.text()).contains(cause);
                });
        assertThat(api.post("/api/runs", "{").refusal()).isEqualTo("400 INVALID_VALUE");
        assertThat(api.post("/api/runs", "[".repeat(100_000)).refusal()).isEqualTo("400 INVALID_VALUE");
        assertThat(api.post("/api/runs", Shop.order("b").replace("desk", "")).text())
                .contains("item");
        assertThat(api.post("/api/runs", Shop.order("a").replace("desk", "lamp"))
                        .refusal())
                .isEqualTo("409 RUN_ID_TAKEN");
        assertThat(api.post("/api/runs", "{'flow':'other','input':1}").refusal())
                .isEqualTo("404 NOT_FOUND");
        api.post("/api/runs", "\uFEFF" + Shop.order("c")).ok();
    }

    @Test
    void repliesFitTheOpenApiDocument() {
        api.post("/api/runs", Shop.order("a")).ok();
        rested("a");
        ObjectNode document = (ObjectNode) api.get("/api/openapi.json").ok();
        assertThat(document.findValuesAsString("$ref"))
                .allMatch(target -> !document.at(target.substring(1)).isMissingNode());
        List<String> checked = new ArrayList<>();
        document.get("paths").forEachEntry((path, item) -> {
            JsonNode schema = item.at("/get/responses/200/content/application~1json/schema");
            if (!schema.isMissingNode()) {
                JsonNode reply = api.get(path.replace("{id}", "a").replace("{sequence}", "2"))
                        .ok();
                assertThat(JsonSchema.of(((ObjectNode) schema.deepCopy()).set("components", document.get("components")))
                                .conform(reply))
                        .isEqualTo(reply);
                checked.add(path);
            }
        });
        assertThat(checked).contains("/api/runs", "/api/runs/{id}", "/api/requests");
    }

    @Test
    void memoryIsListedSearchedAndErasedWithinATenant() {
        try (LongTermMemory memory =
                LongTermMemory.lucene(folder.resolve("memory")).open()) {
            StructuredMemory values = StructuredMemory.sqlite(folder.resolve("values.db"));
            Caller ann = Caller.of("acme", "ann");
            String id = memory.remember(ann, Lesson.of("printing", "Restart the spooler"))
                    .id();
            memory.remember(ann, Lesson.of("network", "Renew the certificate"));
            values.put(ann, MemoryKey.of("seat", String.class), "aisle");
            try (Console full =
                    Console.builder(runtime).memory(memory).values(values).start()) {
                Client client = Client.of(full);
                assertThat(client.get("/api/memory/lessons").ok().get("items")).isEmpty();
                assertThat(client.get("/api/memory/lessons?tenant=acme&query=spooler")
                                .ok()
                                .findValuesAsString("id"))
                        .containsExactly(id);
                assertThat(client.send("DELETE", "/api/memory/lessons?tenant=acme", "")
                                .status())
                        .isEqualTo(400);
                client.send("DELETE", "/api/memory/lessons/" + id + "?tenant=acme", "")
                        .ok();
                assertThat(client.get("/api/memory/lessons?tenant=acme").ok().findValuesAsString("taskType"))
                        .containsExactly("network");
                assertThat(client.send("DELETE", "/api/memory/lessons?tenant=acme&user=ann", "")
                                .ok()
                                .get("erased")
                                .asInt())
                        .isOne();
                assertThat(client.get("/api/memory/values?tenant=acme")
                                .ok()
                                .at("/items/0/value")
                                .asString())
                        .isEqualTo("aisle");
                assertThat(client.send("DELETE", "/api/memory/values/seat?tenant=acme&user=ann", "")
                                .ok()
                                .get("erased")
                                .asInt())
                        .isOne();
            }
        }
    }

    static final class Bank {
        record Card(@Sensitive String number) {}

        @SkillMethod(description = "Pays", effect = Effect.AT_MOST_ONCE, approval = true)
        public String pay(String user, @Sensitive String pin, Card card) {
            return "paid";
        }
    }

    private static Agent<String> teller(Skill<?, ?> pay) {
        return Agent.builder("teller")
                .model(ScriptedModel.of(ScriptedModel.call(
                        "pay", Map.of("user", "ann", "pin", "pin-secret", "card", Map.of("number", "card-secret")))))
                .skills(pay)
                .build();
    }

    private static void assertMasked(Client client) {
        for (String view : List.of("/api/requests", "/api/runs/a", "/api/runs/a/events")) {
            assertThat(client.get(view).text())
                    .as(view)
                    .contains("ann", Sensitive.MASK)
                    .doesNotContain("secret");
        }
    }

    @Test
    void theSensitiveParametersOfAMethodAreMasked() {
        Skill<?, ?> pay = Skill.ofMethods(new Bank()).get(0).withSpec(spec -> spec);
        Agent<String> teller = teller(pay);
        runtime.run(
                Flow.of("outer", String.class, String.class, (text, run) -> run.call("ask", teller, text)),
                "Pay",
                RunOptions.id("a"));
        try (Console knowing = Console.builder(runtime).skills(pay).start()) {
            assertMasked(Client.of(knowing));
        }
    }

    @Test
    void theSkillsOfAKnownAgentAreMaskedWithoutBeingNamed() {
        runtime.run(teller(Skill.ofMethods(new Bank()).get(0)), "Pay", RunOptions.id("a"));
        assertMasked(api);
    }
}
