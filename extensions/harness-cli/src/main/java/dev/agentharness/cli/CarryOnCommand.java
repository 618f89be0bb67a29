package dev.agentharness.cli;

import dev.agentharness.config.Definitions;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunInfo;
import dev.agentharness.core.store.RunStore;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** Records something that lets a run go on and, given the definition file, executes that one run. */
abstract class CarryOnCommand extends Subcommand {
    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "The run's definition file. With it, this command carries the run on.")
    @Nullable
    Path file;

    @Option(names = "--json", description = "Prints the status, output and open requests as JSON.")
    boolean json;

    @Mixin
    DatabaseFile database = new DatabaseFile();

    @Mixin
    SkillFolder skills = new SkillFolder();

    abstract RunHandle<JsonNode> find(HarnessRuntime runtime, RunStore store);

    abstract void steer(HarnessRuntime runtime, RunHandle<JsonNode> run);

    @Override
    public final Integer call() {
        try (Definitions definitions = file == null ? null : load(file, skills)) {
            RunStore store = database.open();
            try (HarnessRuntime runtime = definitions == null
                    ? DatabaseFile.runtime(store)
                    : DatabaseFile.runtime(store, definitions.flows())) {
                RunHandle<JsonNode> run = find(runtime, store);
                RunInfo info = run.info();
                if (definitions != null && !definitions.names().contains(info.flow())) {
                    throw new CommandException(file + " has no flow \"" + info.flow() + "\", which run \"" + info.id()
                            + "\" needs. Nothing was recorded.");
                }
                long seen = run.history().size();
                steer(runtime, run);
                Advice advice = new Advice(database.file, file, skills);
                return definitions == null
                        ? leaveToOwner(run, advice)
                        : new Follower(terminal(), advice, json).follow(run, seen);
            }
        }
    }

    private int leaveToOwner(RunHandle<JsonNode> run, Advice advice) {
        RunInfo info = run.info();
        terminal()
                .note("Recorded. An owner must pick up run \"" + info.id() + "\": a program that knows the flow \""
                        + info.flow() + "\", or");
        terminal().note("  " + advice.resume(info));
        if (json) {
            terminal().json(Views.result(run, run.result(Duration.ZERO)));
        }
        return Exit.OK;
    }
}
