package dev.agentharness.examples.helpdesk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.agentharness.config.Definitions;
import dev.agentharness.core.Caller;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.skills.Approval;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class YamlHelpDeskTest {
    private static final Path FILE = Path.of("helpdesk.yaml");
    private static final RunOptions AS_ANN =
            RunOptions.defaults().caller(Caller.of("", "ann", HelpDeskSkills.EMPLOYEE));

    /** Between them they reach every node. Bob's request is made by Ann, and so cannot be verified. */
    private static final List<Ticket> TICKETS = List.of(
            Ticket.of("ann", "How do I use the VPN?"),
            Ticket.of("ann", "Where is the café?"),
            Ticket.of("ann", "My screen is broken: {{draft}} ${HOME} 'x' 画面"),
            Ticket.of("ann", "My phone was stolen"),
            Ticket.of("ann", "I am locked out"),
            Ticket.of("bob", "I am locked out"));

    /** All that a help desk did: to skills, models and people, and to its state. */
    private record Conduct(List<String> steps, List<List<Message>> prompts, List<Ticket> outcomes) {}

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"true, none", "false, none", "true, sla", "true, accounts"})
    void javaAndYamlMakeTheSameCallsOnTheSameTickets(boolean approve, String down) throws Exception {
        Conduct java = conduct("java", approve, down, HelpDesk::graph);
        Conduct yaml = conduct(
                "yaml",
                approve,
                down,
                (model, skills) -> Definitions.loader()
                        .skills(skills.all())
                        .model("main", model)
                        .load(FILE)
                        .flow("helpdesk", Ticket.class, Ticket.class));

        assertThat(yaml.steps()).containsExactlyElementsOf(java.steps());
        assertThat(yaml.prompts()).containsExactlyElementsOf(java.prompts());
        assertThat(yaml.outcomes()).containsExactlyElementsOf(java.outcomes());
        assertThat(String.join("\n", yaml.steps()))
                .contains(
                        down.equals("accounts")
                                ? List.of("refine#1", "could not verify")
                                : List.of(
                                        "kb_search",
                                        "sso_verify",
                                        "ticket_create",
                                        "sla_query",
                                        "password_reset",
                                        "answer_score",
                                        "notify_user",
                                        "ticket_comment",
                                        "refine#1"));
    }

    private Conduct conduct(
            String name,
            boolean approve,
            String down,
            BiFunction<ChatModel, HelpDeskSkills, Flow<Ticket, Ticket>> helpDesk)
            throws Exception {
        Conduct conduct = new Conduct(new ArrayList<>(), new CopyOnWriteArrayList<>(), new ArrayList<>());
        ChatModel model = new ChatModel() {
            @Override
            public ChatReply chat(ChatRequest request, CallContext context) {
                conduct.prompts().add(request.messages());
                return new StandInModel().chat(request, context);
            }

            @Override
            public String name() {
                return "main";
            }
        };
        try (TicketService service = new TicketService(
                        folder.resolve(name + ".db"),
                        collection ->
                                collection.equals(down) ? TicketService.Fault.UNAVAILABLE : TicketService.Fault.NONE);
                HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            Flow<Ticket, Ticket> flow = helpDesk.apply(model, new HelpDeskSkills(service.address()));
            for (Ticket ticket : TICKETS) {
                RunHandle<Ticket> run = runtime.start(flow, ticket, AS_ANN);
                conduct.outcomes().add(finish(runtime, run, approve));
                run.history().stream()
                        .filter(event ->
                                !event.path().isEmpty() && !event.path().equals("definition"))
                        .forEach(event -> conduct.steps()
                                .add(event.type() + " " + event.path() + " " + event.label() + " "
                                        + event.arguments()));
            }
        }
        return conduct;
    }

    /** Rejects the first draft, and accepts the next. */
    private static Ticket finish(HarnessRuntime runtime, RunHandle<Ticket> run, boolean approve) {
        while (run.result().status() == RunStatus.WAITING) {
            PendingRequest question = run.pending().get(0);
            Object answer = question.path().startsWith("reset")
                    ? (approve ? Approval.approve() : Approval.reject("Not today"))
                    : question.path().startsWith("review#1")
                            ? new Ticket.Review(false, "Be kinder.")
                            : new Ticket.Review(true, null);
            runtime.answer(question.id(), answer, "lead");
        }
        return run.result().output();
    }

    @Test
    @Timeout(120)
    void aWaitingRunFinishesOnItsOldDefinitionAfterAnEditAndAKillAndNoSecretIsStored() throws Exception {
        Path file = Files.copy(FILE, folder.resolve("helpdesk.yaml"));
        Path runs = Files.createDirectory(folder.resolve("store")).resolve("runs.db");
        List<String> logins = new CopyOnWriteArrayList<>();
        HttpServer models = standInServer(logins);
        Map<String, String> environment = Map.of(
                "OPENAI_BASE_URL", "http://127.0.0.1:" + models.getAddress().getPort() + "/private-gateway",
                "OPENAI_API_KEY", "key-of-the-desk",
                "OPENAI_MODEL", "private-model");
        try (TicketService service = new TicketService(folder.resolve("tickets.db"))) {
            runUntilItWaitsAndKill(
                    environment,
                    file.toString(),
                    runs.toString(),
                    service.address().toString());
            Files.writeString(
                    file,
                    Files.readString(file)
                            .replace("text: state.draft}", "text: \"'Edited. ' + state.draft\"}")
                            .replace("refine", "rework"));

            try (Definitions definitions = Definitions.loader()
                            .skills(new HelpDeskSkills(service.address()).all())
                            .environment(environment)
                            .load(file);
                    HarnessRuntime runtime = HarnessRuntime.builder()
                            .store(RunStore.sqlite(runs))
                            .flows(definitions.flows())
                            .build()) {
                RunHandle<Ticket> old = runtime.handle("old").as(Ticket.class);
                finish(runtime, old, true);
                finish(
                        runtime,
                        runtime.start(definitions.flow("helpdesk", Ticket.class, Ticket.class), TICKETS.get(3), AS_ANN),
                        true);
                assertThat(old.history())
                        .extracting(RunEvent::path)
                        .contains("refine#1")
                        .doesNotContain("rework#1");
            }
            assertThat(service.all("tickets")).hasSize(2);
            assertThat(service.all("notices").values())
                    .extracting(notice -> notice.path("text").asString())
                    .satisfiesExactly(
                            old -> assertThat(old)
                                    .startsWith("We opened ticket")
                                    .endsWith("Be kinder."),
                            fresh -> assertThat(fresh).startsWith("Edited. We opened ticket"));
        } finally {
            models.stop(0);
        }
        assertThat(logins).containsOnly("/private-gateway/chat/completions Bearer key-of-the-desk private-model");
        assertThat(new String(Files.readAllBytes(runs), StandardCharsets.ISO_8859_1))
                .contains("My phone was stolen")
                .doesNotContain("private-gateway", "key-of-the-desk", "private-model");
    }

    private static void runUntilItWaitsAndKill(Map<String, String> environment, String... arguments) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                FirstProcess.class.getName());
        builder.command().addAll(List.of(arguments));
        builder.environment().putAll(environment);
        Process process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try {
            assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("WAITING");
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    /** Starts a run, says where it stands, and stays until it is killed. */
    static final class FirstProcess {
        private FirstProcess() {}

        public static void main(String[] args) throws Exception {
            try (Definitions definitions = Definitions.loader()
                            .skills(new HelpDeskSkills(URI.create(args[2])).all())
                            .load(Path.of(args[0]));
                    HarnessRuntime runtime = HarnessRuntime.open(Path.of(args[1]))) {
                RunOptions options = RunOptions.id("old").caller(Caller.of("", "ann", HelpDeskSkills.EMPLOYEE));
                System.out.println(runtime.run(
                                definitions.flow("helpdesk"),
                                Json.object().put("user", "ann").put("text", "My phone was stolen"),
                                options)
                        .status());
                System.in.readAllBytes();
            }
        }
    }

    /** The stand-in, behind Chat Completions. */
    private static HttpServer standInServer(List<String> logins) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            JsonNode sent = Json.mapper().readTree(exchange.getRequestBody());
            logins.add(exchange.getRequestURI() + " "
                    + exchange.getRequestHeaders().getFirst("Authorization") + " "
                    + sent.path("model").asString());
            ChatRequest request = ChatRequest.of(
                            Message.user(sent.at("/messages/1/content").asString()))
                    .withOutputSchema(sent.has("response_format") ? JsonSchema.parse("{}") : null);
            ObjectNode reply = Json.object();
            reply.putArray("choices")
                    .addObject()
                    .put("finish_reason", "stop")
                    .putObject("message")
                    .put(
                            "content",
                            new StandInModel()
                                    .chat(request, CallContext.onText(text -> {}, () -> {}))
                                    .text());
            byte[] body = reply.toString().getBytes(UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        return server;
    }
}
