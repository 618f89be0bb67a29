package dev.agentharness.testkit;

import dev.agentharness.core.Flow;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunQuery;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Finds, before a deploy, the unfinished runs that the new code could not carry on. It only reads the store and executes
 * no step. A flow's own code between its recorded steps does run, as it does on any resume.
 */
public final class DeployCheck {
    private static final int PAGE = 200;

    /** A run that would not resume, and why. */
    public record Finding(String tenant, String id, String flow, String problem) {}

    private DeployCheck() {}

    /** Checks every run that is running, waiting, paused or failed. The store stays open. */
    public static List<Finding> run(RunStore store, Flow<?, ?>... flows) {
        Map<String, Flow<?, ?>> byName = Stream.of(flows).collect(Collectors.toMap(Flow::name, flow -> flow));
        // All are listed before any is replayed, so that few can change status, and be missed, in between.
        Map<String, StoredRun> unfinished = new TreeMap<>();
        for (RunStatus status :
                List.of(RunStatus.RUNNING, RunStatus.WAITING, RunStatus.PAUSED, RunStatus.FAILED, RunStatus.RUNNING)) {
            List<StoredRun> page = List.of();
            do {
                page = store.list(new RunQuery(
                        null,
                        null,
                        null,
                        status.name(),
                        null,
                        page.isEmpty() ? null : page.get(PAGE - 1).uid(),
                        PAGE));
                page.forEach(run -> unfinished.put(run.uid(), run));
            } while (page.size() == PAGE);
        }
        return unfinished.values().stream()
                .flatMap(run -> problem(store, run, byName.get(run.flow()))
                        .map(problem -> new Finding(run.tenant(), run.id(), run.flow(), problem))
                        .stream())
                .toList();
    }

    private static Optional<String> problem(RunStore store, StoredRun run, @Nullable Flow<?, ?> flow) {
        if (flow == null) {
            return Optional.of("There is no flow named \"" + run.flow() + "\".");
        }
        List<Entry> journal = store.entries(run.uid(), 0, Integer.MAX_VALUE);
        if (journal.isEmpty()
                || journal.stream()
                        .anyMatch(entry ->
                                entry.type() == EventType.RUN_COMPLETED || entry.type() == EventType.RUN_CANCELLED)) {
            return Optional.empty();
        }
        RunResult<JsonNode> result =
                DryRun.of(flow, run.tenant(), run.id(), journal).result();
        return switch (result.status()) {
            case PAUSED -> Optional.of(result.reason().message());
            case FAILED ->
                Optional.of(
                        "It would fail before its next step. " + result.reason().message());
            default -> Optional.empty();
        };
    }
}
