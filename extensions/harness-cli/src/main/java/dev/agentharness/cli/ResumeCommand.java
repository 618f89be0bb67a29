package dev.agentharness.cli;

import dev.agentharness.core.Bounds;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.store.RunStore;
import java.util.EnumSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(
        name = "resume",
        description = "Lets a paused or failed run go on. With --file, also picks up a run that has no owner.")
final class ResumeCommand extends CarryOnCommand {
    @Option(names = "--allow-changed-steps", description = "Accepts that steps were added, dropped or reordered.")
    boolean allowChangedSteps;

    @Mixin
    NamedRun named = new NamedRun();

    @Mixin
    BoundOptions bounds = new BoundOptions();

    @Override
    RunHandle<JsonNode> find(HarnessRuntime runtime, RunStore store) {
        return named.in(runtime);
    }

    @Override
    void steer(HarnessRuntime runtime, RunHandle<JsonNode> run) {
        Bounds before = BoundOptions.of(run);
        Bounds after = bounds.over(before);
        boolean onlyNeedsOwner =
                EnumSet.of(RunStatus.RUNNING, RunStatus.WAITING).contains(run.status());
        // Settings need a real resume, which refuses such a run and so does not drop them in silence.
        if (file == null || !onlyNeedsOwner || allowChangedSteps || !after.equals(before)) {
            RunOptions options = RunOptions.defaults().bounds(after);
            run.resume(allowChangedSteps ? options.allowChangedSteps() : options);
        }
    }
}
