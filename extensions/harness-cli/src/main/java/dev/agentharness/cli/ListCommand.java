package dev.agentharness.cli;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Page;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunInfo;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.json.Json;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "list", description = "Lists runs, newest first.")
final class ListCommand extends Subcommand {
    @Option(names = "--tenant", paramLabel = "NAME", description = "Only this tenant's; by default every tenant's.")
    @Nullable
    String tenant;

    @Option(names = "--flow", paramLabel = "NAME", description = "Only this flow's.")
    @Nullable
    String flow;

    @Option(names = "--status", paramLabel = "STATUS", description = "One of ${COMPLETION-CANDIDATES}.")
    @Nullable
    RunStatus status;

    @Option(names = "--limit", paramLabel = "N", description = "How many; by default 100.")
    int limit = 100;

    @Option(names = "--after", paramLabel = "CURSOR", description = "Continues an earlier listing.")
    @Nullable
    String after;

    @Option(names = "--json", description = "Prints an array of runs.")
    boolean json;

    @Mixin
    DatabaseFile database = new DatabaseFile();

    @Override
    public Integer call() {
        RunFilter filter = RunFilter.all().limit(limit);
        filter = tenant == null ? filter : filter.tenant(tenant);
        filter = flow == null ? filter : filter.flow(flow);
        filter = status == null ? filter : filter.status(status);
        filter = after == null ? filter : filter.after(after);
        try (HarnessRuntime runtime = database.reader()) {
            Page<RunInfo> page = runtime.list(filter);
            if (json) {
                terminal().json(Json.tree(page.items().stream().map(Views::info).toList()));
            } else {
                terminal()
                        .table(Stream.concat(
                                        Stream.of(List.of("ID", "FLOW", "STATUS", "CREATED", "TENANT")),
                                        page.items().stream().map(ListCommand::row))
                                .toList());
            }
            page.next().ifPresent(cursor -> terminal().note("There may be more: --after " + cursor));
            return Exit.OK;
        }
    }

    private static List<String> row(RunInfo run) {
        return List.of(
                run.id(),
                run.flow(),
                run.status().name(),
                run.createdAt().truncatedTo(ChronoUnit.SECONDS).toString(),
                run.tenant());
    }
}
