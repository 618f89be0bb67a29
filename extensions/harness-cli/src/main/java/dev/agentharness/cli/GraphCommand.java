package dev.agentharness.cli;

import dev.agentharness.config.Definitions;
import dev.agentharness.graph.GraphFlow;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "graph", description = "Prints a graph as a Mermaid diagram.")
final class GraphCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "FILE", description = "A YAML or JSON definition file.")
    Path file = Path.of("");

    @Parameters(index = "1", paramLabel = "FLOW", description = "One of its graphs.")
    String name = "";

    @Option(names = "--json", description = "Prints the nodes and edges as JSON.")
    boolean json;

    @Mixin
    SkillFolder skills = new SkillFolder();

    @Override
    public Integer call() {
        try (Definitions definitions = load(file, skills)) {
            if (!(definitions.flow(name) instanceof GraphFlow<?> flow)) {
                throw new CommandException("\"" + name + "\" is not a graph. The file's graphs: "
                        + definitions.names().stream()
                                .filter(other -> definitions.flow(other) instanceof GraphFlow)
                                .toList());
            }
            terminal()
                    .text(
                            json
                                    ? flow.graph().toJson().toString()
                                    : flow.graph().toMermaid().stripTrailing());
            return Exit.OK;
        }
    }
}
