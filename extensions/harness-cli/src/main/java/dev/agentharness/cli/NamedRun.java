package dev.agentharness.cli;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** The arguments that name a run. */
final class NamedRun {
    @Parameters(index = "0", paramLabel = "ID", description = "The run's id.")
    String id = "";

    @Option(names = "--tenant", paramLabel = "NAME", description = "The run's tenant, if it has one.")
    String tenant = "";

    RunHandle<JsonNode> in(HarnessRuntime runtime) {
        return runtime.handle(tenant, id);
    }
}
