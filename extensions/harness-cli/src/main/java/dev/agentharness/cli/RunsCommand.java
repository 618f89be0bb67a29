package dev.agentharness.cli;

import picocli.CommandLine.Command;

@Command(
        name = "runs",
        description = "Inspects and steers stored runs.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            ListCommand.class,
            ShowCommand.class,
            AnswerCommand.class,
            ResolveCommand.class,
            ResumeCommand.class,
            CancelCommand.class,
            ExportCommand.class
        })
final class RunsCommand {}
