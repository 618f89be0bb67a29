package dev.agentharness.cli;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.testkit.Replay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
    public Integer call() throws IOException {
        Path recording = Files.createTempFile("harness-export", ".json");
        try (HarnessRuntime runtime = database.reader()) {
            Replay.export(named.in(runtime), recording);
            terminal().text(Files.readString(recording));
            return Exit.OK;
        } finally {
            Files.delete(recording);
        }
    }
}
