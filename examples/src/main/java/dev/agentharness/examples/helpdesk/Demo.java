package dev.agentharness.examples.helpdesk;

import dev.agentharness.core.Caller;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Reason;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.event.Subscription;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.skills.Approval;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;

/**
 * Runs one request through the help desk and prints each step. Its argument is a folder for the two databases. System
 * properties: {@code ticket} is the request, {@code crash} kills a process in mid-run, {@code later} leaves questions
 * unanswered, and {@code run} goes back to a run that was left waiting.
 */
public final class Demo {
    static final Caller CALLER = Caller.of("", "ann", HelpDeskSkills.EMPLOYEE);

    private static final String SAMPLE = "My laptop won't start since this morning's update.";

    private final Properties settings;
    private final Terminal terminal;

    Demo(Properties settings, Terminal terminal) {
        this.settings = settings;
        this.terminal = terminal;
    }

    public static void main(String[] args) throws Exception {
        try {
            new Demo(
                            System.getProperties(),
                            new Terminal(
                                    new BufferedReader(new InputStreamReader(System.in, Charset.defaultCharset())),
                                    System.out))
                    .run(System.getenv(), Path.of(args[0]));
        } catch (HarnessException | IllegalArgumentException e) {
            System.err.println(Terminal.printable(String.valueOf(e.getMessage())));
            System.exit(1);
        }
    }

    void run(Map<String, String> environment, Path folder) throws Exception {
        ChatModel model = DemoModel.from(environment);
        terminal.say(
                model instanceof StandInModel
                        ? "Using a rule-based stand-in, not a language model. The README says how to use a real one."
                        : "Using " + model + ".");
        Path runs = Files.createDirectories(folder).resolve("runs.db");
        String text = settings.getProperty("ticket", SAMPLE);
        String id = UUID.randomUUID().toString().substring(0, 8);
        try (TicketService service = new TicketService(folder.resolve("tickets.db"))) {
            int before = service.all("tickets").size();
            if (settings.containsKey("crash")) {
                terminal.say(
                        DoomedProcess.run(runs, service.address(), id, text, environment)
                                ? "Another process began this run, and was killed between a write and its record."
                                : "Another process began this run, and reached no write to be killed at.");
            }
            Graph<Ticket> helpDesk = HelpDesk.graph(model, new HelpDeskSkills(service.address()));
            try (HarnessRuntime runtime = HarnessRuntime.builder()
                    .store(RunStore.sqlite(runs))
                    .flows(helpDesk)
                    .build()) {
                follow(
                        runtime,
                        settings.containsKey("run")
                                ? runtime.handle(settings.getProperty("run")).as(Ticket.class)
                                : runtime.start(
                                        helpDesk,
                                        Ticket.of(CALLER.user(), text),
                                        RunOptions.id(id).caller(CALLER)));
            }
            terminal.say("New tickets in the ticket system: "
                    + (service.all("tickets").size() - before));
        }
    }

    private void follow(HarnessRuntime runtime, RunHandle<Ticket> run) throws IOException {
        terminal.say("Request: " + run.history().get(0).value(Ticket.class).text());
        try (Subscription events = run.events(0, terminal::show)) {
            while (true) {
                RunResult<Ticket> result = run.result();
                events.catchUp();
                if (result.reason().kind() != Reason.Kind.ANSWER) {
                    terminal.say("Answer: " + result.output().draft());
                    return;
                }
                if (!answer(runtime, run.pending().get(0))) {
                    terminal.say("The run waits, with no process. To answer it: mvn -q -Pdemo -Drun=" + run.id());
                    return;
                }
            }
        }
    }

    private boolean answer(HarnessRuntime runtime, PendingRequest question) throws IOException {
        boolean review = question.arguments().has("draft");
        terminal.say(
                review
                        ? "Review this draft: "
                                + question.arguments().get("draft").asString()
                        : "Approve " + question.arguments().path("skill").asString() + " "
                                + question.arguments().path("arguments") + "?");
        Optional<String> reply = settings.containsKey("later")
                ? Optional.empty()
                : terminal.ask("Type yes to approve, or what is wrong. An empty line leaves it for later.");
        reply.ifPresent(text -> {
            boolean yes = text.matches("(?i)y|yes");
            runtime.answer(
                    question.id(),
                    review
                            ? new Ticket.Review(yes, yes ? null : text)
                            : yes ? Approval.approve() : Approval.reject(text),
                    "terminal");
        });
        return reply.isPresent();
    }
}
