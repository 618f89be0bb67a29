package dev.agentharness.examples.helpdesk;

import dev.agentharness.console.Console;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.graph.Graph;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ModelRouter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** The help desk behind the console, until the process is stopped. Its argument is a folder for the two databases. */
public final class ConsoleDemo {
    private ConsoleDemo() {}

    public static void main(String[] args) throws Exception {
        Path folder = Files.createDirectories(Path.of(args[0]));
        ChatModel chat = DemoModel.from(System.getenv());
        ModelRouter model = ModelRouter.of(chat);
        try (TicketService service = new TicketService(folder.resolve("tickets.db"))) {
            HelpDeskSkills skills = new HelpDeskSkills(service.address());
            Graph<Ticket> helpDesk = HelpDesk.graph(model, skills);
            try (HarnessRuntime runtime = HarnessRuntime.builder()
                            .store(RunStore.sqlite(folder.resolve("runs.db")))
                            .flows(helpDesk)
                            .build();
                    Console console = Console.builder(runtime)
                            .skills(skills.all())
                            .models(model)
                            .caller(Demo.CALLER)
                            .start()) {
                Map.of(
                                "broken-laptop",
                                "My laptop won't start since this morning's update.",
                                "locked-out",
                                "I am locked out",
                                "stolen-phone",
                                "My phone was stolen")
                        .forEach((id, text) -> runtime.start(
                                helpDesk,
                                Ticket.of(Demo.CALLER.user(), text),
                                RunOptions.id(id).caller(Demo.CALLER)));
                System.out.println("The model is " + chat.name() + ", and you are " + Demo.CALLER.user()
                        + ". Ctrl-C stops the console.");
                System.out.println(console.url());
                new CountDownLatch(1).await();
            }
        }
    }
}
