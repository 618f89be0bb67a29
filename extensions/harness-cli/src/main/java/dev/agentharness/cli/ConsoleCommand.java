package dev.agentharness.cli;

import dev.agentharness.config.Definitions;
import dev.agentharness.console.Console;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.json.Json;
import dev.agentharness.skills.SkillRegistry;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "console",
        description = "Serves the web console on loopback until it is stopped, and prints its address with the token.")
final class ConsoleCommand extends Subcommand {
    @Option(names = "--port", paramLabel = "N", description = "By default any free port.")
    int port;

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "A definition file. With it, the console starts and carries on the runs of its flows.")
    @Nullable
    Path file;

    @Option(names = "--read-only", description = "Changes nothing, and executes no run.")
    boolean readOnly;

    @Option(names = "--json", description = "Prints the address and token as one line of JSON.")
    boolean json;

    @Mixin
    DatabaseFile database = new DatabaseFile();

    @Mixin
    SkillFolder skills = new SkillFolder();

    @Mixin
    CallerOptions caller = new CallerOptions();

    @Override
    public Integer call() throws InterruptedException {
        SkillRegistry registry = skills.load(terminal());
        try (Definitions definitions = file == null ? null : load(file, registry);
                HarnessRuntime runtime = open(definitions)) {
            Console.Builder builder = Console.builder(runtime)
                    .port(port)
                    .skills(registry)
                    .caller(caller.caller(System.getProperty("user.name")));
            if (definitions != null) {
                builder.flows(definitions.flows());
                definitions.models().router().ifPresent(builder::models);
            }
            if (readOnly) {
                builder.readOnly();
            }
            try (Console console = builder.start()) {
                if (definitions == null && !readOnly) {
                    terminal()
                            .note(
                                    "Without --file, answers and other requests are recorded, and an owner must pick them up.");
                }
                terminal()
                        .line(
                                json
                                        ? Json.object()
                                                .put("url", console.url())
                                                .put("token", console.token())
                                                .toString()
                                        : console.url());
                // Until a signal ends the JVM, which closes the runtime.
                Thread.currentThread().join();
                return Exit.OK;
            }
        }
    }

    private HarnessRuntime open(@Nullable Definitions definitions) {
        if (readOnly) {
            return database.reader();
        }
        return definitions == null
                ? DatabaseFile.runtime(database.open())
                : HarnessRuntime.builder()
                        .store(database.openOrCreate())
                        .flows(definitions.flows())
                        .closeOnShutdown()
                        .build();
    }
}
