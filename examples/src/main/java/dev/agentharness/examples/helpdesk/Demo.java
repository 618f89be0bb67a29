package dev.agentharness.examples.helpdesk;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.event.Subscription;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.AnthropicModel;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.EndpointBuilder;
import dev.agentharness.llm.OpenAiChatModel;
import dev.agentharness.llm.OpenAiResponsesModel;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Runs one request through the help desk and prints each step. Its argument is a folder for the two databases. */
public final class Demo {
    private static final String SAMPLE = "My laptop won't start since this morning's update.";
    private static final int LONGEST_LINE = 150;

    private Demo() {}

    public static void main(String[] args) throws IOException {
        try {
            run(System.getProperty("ticket", SAMPLE), System.getenv(), Path.of(args[0]), System.out);
        } catch (HarnessException | IllegalArgumentException e) {
            System.err.println(printable(String.valueOf(e.getMessage())));
            System.exit(1);
        }
    }

    static void run(String text, Map<String, String> environment, Path folder, PrintStream out) throws IOException {
        ChatModel model = model(environment);
        out.println(
                model instanceof StandInModel
                        ? "Using a rule-based stand-in, not a language model. The README says how to use a real one."
                        : "Using " + model + ".");
        out.println("Request: " + printable(text));
        Files.createDirectories(folder);
        Graph<Ticket> helpDesk = HelpDesk.graph(model, new TicketSystem(folder.resolve("tickets.db")));
        try (HarnessRuntime runtime = HarnessRuntime.open(folder.resolve("runs.db"))) {
            RunHandle<Ticket> run = runtime.start(helpDesk, Ticket.of(text));
            try (Subscription events = run.events(
                    0,
                    event -> describe(event)
                            .ifPresent(line -> out.println(oneLine("  " + event.path() + ": " + line))))) {
                RunResult<Ticket> result = run.result();
                events.catchUp();
                out.println(
                        "Answer: " + printable(String.valueOf(result.output().answer())));
            }
        }
    }

    private static ChatModel model(Map<String, String> environment) {
        Function<String, String> setting =
                name -> environment.getOrDefault(name, "").strip();
        Predicate<String> isSet =
                vendor -> !(setting.apply(vendor + "_API_KEY") + setting.apply(vendor + "_BASE_URL")).isEmpty();
        if (isSet.test("OPENAI")) {
            // OpenAI's own reasoning models take tools through Responses alone; other servers mostly have Chat alone.
            return setting.apply("OPENAI_BASE_URL").isEmpty()
                    ? configure(OpenAiResponsesModel.builder(), "OPENAI", setting)
                            .build()
                    : configure(OpenAiChatModel.builder(), "OPENAI", setting).build();
        }
        return isSet.test("ANTHROPIC")
                ? configure(AnthropicModel.builder(), "ANTHROPIC", setting).build()
                : new StandInModel();
    }

    private static <B extends EndpointBuilder<B>> B configure(
            B builder, String vendor, Function<String, String> setting) {
        String model = setting.apply(vendor + "_MODEL");
        if (model.isEmpty()) {
            throw new IllegalArgumentException("Set " + vendor + "_MODEL to the name of the model to use.");
        }
        String url = setting.apply(vendor + "_BASE_URL");
        return (url.isEmpty() ? builder : builder.baseUrl(url))
                .apiKey(setting.apply(vendor + "_API_KEY"))
                .model(model);
    }

    private static Optional<String> describe(RunEvent event) {
        return Optional.ofNullable(
                switch (event.type()) {
                    case STEP_DONE ->
                        event.label().equals("model")
                                ? said(event.value(ChatReply.class))
                                : event.label() + " returned "
                                        + event.value().path(event.value().has("value") ? "value" : "errorMessage");
                    case WRITE_STARTED -> event.label() + " is about to write";
                    case SCOPE_DONE ->
                        event.label().equals("node")
                                ? "node done, next is "
                                        + event.value().path("next").asString().replace(Graph.END, "the end")
                                : null;
                    case STEP_FAILED, RETRY_SCHEDULED ->
                        "failed: "
                                + event.detail().path("failure").path("message").asString();
                    default -> null;
                });
    }

    private static String said(ChatReply reply) {
        return reply.model()
                + (reply.calls().isEmpty()
                        ? " said " + reply.text()
                        : " called "
                                + reply.calls().stream()
                                        .map(call -> call.name() + call.arguments())
                                        .collect(Collectors.joining(", ")));
    }

    private static String oneLine(String text) {
        String line = printable(text).replace('\n', ' ');
        return line.length() > LONGEST_LINE ? line.substring(0, LONGEST_LINE) + "..." : line;
    }

    /** Users' and models' text must not drive the terminal. */
    private static String printable(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\n]]", " ");
    }
}
