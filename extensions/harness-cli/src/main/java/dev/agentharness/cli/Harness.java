package dev.agentharness.cli;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The root command, and what its subcommands share. */
@Command(
        name = "harness",
        description = "Runs agents and graphs from a file, and inspects and steers their runs.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            RunCommand.class,
            CheckCommand.class,
            GraphCommand.class,
            RunsCommand.class,
            SkillsCommand.class,
            ConsoleCommand.class
        },
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:Done",
            "1:The command or the run failed, or the run was cancelled",
            "2:Wrong arguments",
            "3:The run waits",
            "4:The run is paused"
        })
final class Harness {
    final Terminal terminal;
    final Map<String, String> environment;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Shows the version.")
    boolean version;

    Harness(Terminal terminal, Map<String, String> environment) {
        this.terminal = terminal;
        this.environment = environment;
    }

    int execute(String... arguments) {
        CommandLine line = new CommandLine(this)
                .setOut(new PrintWriter(terminal.out(), true, StandardCharsets.UTF_8))
                .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
                .setCaseInsensitiveEnumValuesAllowed(true)
                // An input such as "@ann" or "--help me" is text.
                .setExpandAtFiles(false)
                .setAllowOptionsAsOptionParameters(true)
                .setExecutionExceptionHandler((thrown, command, parsed) -> terminal.fail(thrown))
                .setParameterExceptionHandler((wrong, given) -> {
                    terminal.note(
                            "harness: " + String.valueOf(wrong.getMessage()).replaceFirst("^Error: ", "") + ". See \""
                                    + wrong.getCommandLine().getCommandSpec().qualifiedName() + " --help\".");
                    return Exit.USAGE;
                });
        line.getCommandSpec().version("harness " + Harness.class.getPackage().getImplementationVersion());
        return line.execute(arguments);
    }
}
