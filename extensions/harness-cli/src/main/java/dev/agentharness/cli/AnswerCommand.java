package dev.agentharness.cli;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunHandle;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

@Command(name = "answer", description = "Answers a question or an approval.")
final class AnswerCommand extends ReplyCommand {
    @Parameters(index = "1", paramLabel = "VALUE", description = "Text, or JSON where something else was asked for.")
    String value = "";

    @Override
    void steer(HarnessRuntime runtime, RunHandle<JsonNode> run) {
        runtime.answer(
                id,
                Values.parse(
                        "The answer",
                        value,
                        request(run, PendingRequest.Kind.QUESTION).schema()),
                user);
    }
}
