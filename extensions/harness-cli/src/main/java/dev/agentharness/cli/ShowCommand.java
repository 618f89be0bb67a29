package dev.agentharness.cli;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Spend;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.Json;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

@Command(name = "show", description = "Shows a run's status, steps and open requests.")
final class ShowCommand extends Subcommand {
    private static final int EXCERPT = 80;

    @Option(names = "--json", description = "Prints everything as JSON, with no value shortened.")
    boolean json;

    @Mixin
    NamedRun named = new NamedRun();

    @Mixin
    DatabaseFile database = new DatabaseFile();

    @Override
    public Integer call() {
        try (HarnessRuntime runtime = database.reader()) {
            RunHandle<JsonNode> run = named.in(runtime);
            RunResult<JsonNode> result = run.result(Duration.ZERO);
            if (json) {
                terminal()
                        .json(Views.result(run, result)
                                .set(
                                        "events",
                                        Json.tree(run.history().stream()
                                                .map(Views::event)
                                                .toList())));
            } else {
                print(run, result);
            }
            return Exit.OK;
        }
    }

    private void print(RunHandle<JsonNode> run, RunResult<JsonNode> result) {
        Terminal terminal = terminal();
        terminal.line(Advice.status(result));
        terminal.line("Flow: " + run.info().flow());
        if (result.status() != RunStatus.RUNNING) {
            Spend spend = result.spend();
            terminal.line("Turns: " + spend.turns() + ", tokens: " + spend.tokens() + ", cost: "
                    + spend.cost().map(BigDecimal::toPlainString).orElse("unknown"));
        }
        if (result.status() == RunStatus.COMPLETED) {
            terminal.line("Output: " + result.output());
        }
        terminal.line("");
        terminal.table(run.history().stream().map(ShowCommand::row).toList());
        for (PendingRequest request : run.pending()) {
            terminal.line("");
            new Advice(database.file, null, new SkillFolder()).on(request).forEach(terminal::line);
        }
    }

    private static List<String> row(RunEvent event) {
        String value = Stream.of(event.detail().at("/failure/message"), event.value(), event.arguments())
                .filter(node -> !node.isMissingNode())
                .findFirst()
                .map(JsonNode::toString)
                .orElse("");
        if (value.codePointCount(0, value.length()) > EXCERPT) {
            value = value.substring(0, value.offsetByCodePoints(0, EXCERPT)) + "...";
        }
        return List.of(
                String.valueOf(event.sequence()),
                event.time().truncatedTo(ChronoUnit.SECONDS).toString(),
                event.type().name(),
                event.path(),
                event.label(),
                value);
    }
}
