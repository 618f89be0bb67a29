package dev.agentharness.cli;

import dev.agentharness.config.Definitions;
import dev.agentharness.core.Bounds;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "run", description = "Runs a flow of a definition file, and prints its answer.")
final class RunCommand extends Subcommand {
    static final class Input {
        @Option(
                names = "--input",
                paramLabel = "TEXT",
                description = "Text, or JSON for a flow that takes something else.")
        String text = "";

        @Option(
                names = "--input-file",
                paramLabel = "PATH",
                description = "The same from a UTF-8 file; - is standard input.")
        @Nullable
        Path file;

        String read(Terminal terminal) throws IOException {
            if (file == null) {
                return text;
            }
            try (InputStream in = file.toString().equals("-") ? terminal.in() : Files.newInputStream(file)) {
                return Values.read("The input", in);
            }
        }
    }

    @Parameters(index = "0", paramLabel = "FILE", description = "A YAML or JSON definition file.")
    Path file = Path.of("");

    @Parameters(
            index = "1",
            paramLabel = "FLOW",
            description = "One of its agents, pipelines, orchestrators or graphs.")
    String name = "";

    @ArgGroup(multiplicity = "1")
    Input input = new Input();

    @Option(
            names = "--id",
            paramLabel = "ID",
            description = "The run's id. A known one gives the stored result, or carries that run on.")
    @Nullable
    String id;

    @Option(names = "--json", description = "Prints the status, output and open requests as JSON.")
    boolean json;

    @Mixin
    DatabaseFile database = new DatabaseFile();

    @Mixin
    SkillFolder skills = new SkillFolder();

    @Mixin
    BoundOptions bounds = new BoundOptions();

    @Mixin
    CallerOptions caller = new CallerOptions();

    @Override
    public Integer call() throws IOException {
        RunOptions options = (id == null ? RunOptions.defaults() : RunOptions.id(id))
                .caller(caller.caller(""))
                .bounds(bounds.over(Bounds.defaults()));
        try (Definitions definitions = load(file, skills)) {
            Flow<JsonNode, JsonNode> flow = definitions.flow(name);
            JsonNode value = Values.parse(
                    "The input", input.read(terminal()), flow.inputType().schema());
            // Before the database is made, so that a refused command leaves nothing behind.
            flow.inputType().validate(value);
            try (HarnessRuntime runtime = DatabaseFile.runtime(database.openOrCreate())) {
                long seen = id == null
                        ? 0
                        : runtime.find(caller.tenant, id)
                                .map(known -> known.history().size())
                                .orElse(0);
                RunHandle<JsonNode> run = runtime.start(flow, value, options);
                terminal().note("Run \"" + run.id() + "\" in " + database.file);
                return new Follower(terminal(), new Advice(database.file, file, skills), json).follow(run, seen);
            }
        }
    }
}
