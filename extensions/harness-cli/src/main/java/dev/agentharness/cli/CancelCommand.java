package dev.agentharness.cli;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunInfo;
import dev.agentharness.core.RunStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(name = "cancel", description = "Ends a run for good. Writes that have started finish.")
final class CancelCommand extends Subcommand {
    @Option(names = "--json", description = "Prints the run as JSON.")
    boolean json;

    @Mixin
    NamedRun named = new NamedRun();

    @Mixin
    DatabaseFile database = new DatabaseFile();

    @Override
    public Integer call() {
        try (HarnessRuntime runtime = DatabaseFile.runtime(database.open())) {
            RunHandle<JsonNode> run = named.in(runtime);
            if (!run.cancel()) {
                throw new CommandException("Run \"" + run.id() + "\" is already " + run.status() + ".");
            }
            RunInfo info = run.info();
            terminal()
                    .note(
                            info.status() == RunStatus.CANCELLED
                                    ? "Run \"" + run.id() + "\" is CANCELLED."
                                    : "Recorded. The owner of run \"" + run.id()
                                            + "\" ends it once its started writes have finished.");
            if (json) {
                terminal().json(Views.info(info));
            }
            return Exit.OK;
        }
    }
}
