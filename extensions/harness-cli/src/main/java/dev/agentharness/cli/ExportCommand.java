package dev.agentharness.cli;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Recording;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "export",
        description = "Prints a run as the JSON of a replay test, with its prompts and results in the clear.")
final class ExportCommand extends Subcommand {
    @Mixin
    NamedRun named = new NamedRun();

    @Mixin
    DatabaseFile database = new DatabaseFile();

    @Override
    public Integer call() {
        try (HarnessRuntime runtime = database.reader()) {
            terminal().text(new String(Recording.of(named.in(runtime)), StandardCharsets.UTF_8));
            return Exit.OK;
        }
    }
}
