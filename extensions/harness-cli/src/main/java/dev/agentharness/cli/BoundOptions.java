package dev.agentharness.cli;

import dev.agentharness.core.Bounds;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.json.JsonType;
import java.math.BigDecimal;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.JsonNode;

/** The options that set a run's bounds. */
final class BoundOptions {
    @Option(names = "--max-turns", paramLabel = "N", description = "Pauses the run after this many model turns.")
    @Nullable
    Long turns;

    @Option(names = "--max-tokens", paramLabel = "N", description = "Likewise for tokens.")
    @Nullable
    Long tokens;

    @Option(
            names = "--max-cost",
            paramLabel = "AMOUNT",
            description = "Likewise for cost, in the unit of the file's prices.")
    @Nullable
    BigDecimal cost;

    @Option(names = "--max-seconds", paramLabel = "N", description = "Likewise for active time.")
    @Nullable
    Long seconds;

    /** A bound that is not given stays as it is. */
    Bounds over(Bounds before) {
        return new Bounds(
                turns == null ? before.maxTurns() : turns,
                tokens == null ? before.maxTokens() : tokens,
                cost == null ? before.maxCost() : cost,
                seconds == null ? before.maxActiveTime() : Duration.ofSeconds(seconds));
    }

    /** Those that the run was started or last resumed with. */
    static Bounds of(RunHandle<?> run) {
        return run.history().stream()
                .filter(event -> event.path().isEmpty())
                .map(event -> event.detail().at(event.type() == EventType.RUN_STARTED ? "/bounds" : "/resume/bounds"))
                .filter(JsonNode::isObject)
                .reduce((earlier, later) -> later)
                .map(JsonType.of(Bounds.class)::fromTree)
                .orElseThrow();
    }
}
