package dev.agentharness.cli;

import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunInfo;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Spend;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.Json;
import java.time.Instant;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The JSON that scripts get. */
final class Views {
    private Views() {}

    static ObjectNode info(RunInfo run) {
        return Json.object()
                .put("id", run.id())
                .put("tenant", run.tenant())
                .put("flow", run.flow())
                .put("status", run.status().name())
                .put("createdAt", run.createdAt().toString())
                .put("updatedAt", run.updatedAt().toString());
    }

    static ObjectNode result(RunHandle<JsonNode> run, RunResult<JsonNode> result) {
        ObjectNode view = info(run.info()).put("status", result.status().name());
        view.set("reason", Json.tree(result.reason()));
        if (result.status() == RunStatus.COMPLETED) {
            view.set("output", result.output());
        }
        if (result.status() != RunStatus.RUNNING) {
            Spend spend = result.spend();
            view.putObject("spend")
                    .put("turns", spend.turns())
                    .put("inputTokens", spend.inputTokens())
                    .put("outputTokens", spend.outputTokens())
                    .put("cost", spend.cost().orElse(null));
        }
        view.putArray("pending")
                .addAll(run.pending().stream().map(Views::request).toList());
        return view;
    }

    static ObjectNode event(RunEvent event) {
        return Json.object()
                .put("sequence", event.sequence())
                .put("time", event.time().toString())
                .put("type", event.type().name())
                .put("path", event.path())
                .put("label", event.label())
                .set("arguments", event.arguments())
                .set("value", event.value())
                .set("detail", event.detail())
                .removeIf(JsonNode::isMissingNode);
    }

    private static ObjectNode request(PendingRequest request) {
        return Json.object()
                .put("id", request.id())
                .put("kind", request.kind().name())
                .put("path", request.path())
                .put("label", request.label())
                .put("message", request.message())
                .put("idempotencyKey", request.idempotencyKey())
                .put("expiresAt", request.expiresAt().map(Instant::toString).orElse(null))
                .set("arguments", request.arguments())
                .set("schema", request.schema().tree())
                .removeIf(JsonNode::isMissingNode);
    }
}
