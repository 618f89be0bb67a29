package dev.agentharness.cli;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.json.JsonSchema;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(name = "resolve", description = "Says what became of a write whose outcome is unknown.")
final class ResolveCommand extends ReplyCommand {
    static final class Finding {
        @Option(names = "--done", paramLabel = "VALUE", description = "It happened, with this result.")
        @Nullable
        String result;

        @Option(names = "--not-done", paramLabel = "REASON", description = "It did not happen, and the step fails.")
        @Nullable
        String reason;

        @Option(names = "--retry", description = "It did not happen, and should run again.")
        boolean retry;
    }

    @ArgGroup(multiplicity = "1")
    Finding finding = new Finding();

    @Override
    void steer(HarnessRuntime runtime, RunHandle<JsonNode> run) {
        runtime.resolve(
                id, resolution(request(run, PendingRequest.Kind.UNKNOWN_OUTCOME).schema()), user);
    }

    private Resolution resolution(JsonSchema schema) {
        if (finding.result != null) {
            return Resolution.done(Values.parse("The result", finding.result, schema));
        }
        if (finding.reason != null) {
            return Resolution.notDone(finding.reason);
        }
        if (!finding.retry) {
            throw new CommandException("--retry=false says nothing. Give --done, --not-done or --retry.");
        }
        return Resolution.retry();
    }
}
