package dev.agentharness.cli;

import dev.agentharness.config.DefinitionException;
import dev.agentharness.config.Definitions;
import dev.agentharness.core.json.Json;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", description = "Lists the mistakes in a definition file. Calls no model.")
final class CheckCommand extends Subcommand {
    @Parameters(paramLabel = "FILE", description = "A YAML or JSON definition file.")
    Path file = Path.of("");

    @Option(names = "--json", description = "Prints the flows and mistakes as JSON.")
    boolean json;

    @Mixin
    SkillFolder skills = new SkillFolder();

    @Override
    public Integer call() {
        try (Definitions definitions = load(file, skills)) {
            if (json) {
                printJson(definitions.names(), List.of());
            } else {
                terminal().line(file + " has no mistakes. Its flows: " + definitions.names());
            }
            return Exit.OK;
        } catch (DefinitionException e) {
            if (json) {
                printJson(List.of(), e.mistakes());
            }
            throw e;
        }
    }

    private void printJson(List<String> flows, List<String> mistakes) {
        terminal().json(Json.object().set("flows", Json.tree(flows)).set("mistakes", Json.tree(mistakes)));
    }
}
