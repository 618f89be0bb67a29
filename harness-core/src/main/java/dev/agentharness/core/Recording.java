package dev.agentharness.core;

import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The file format in which a run is exported, and from which the testkit replays it. */
public final class Recording {
    public static final int FORMAT = 1;

    private Recording() {}

    /** JSON in UTF-8. It holds the run's input, replies and results in the clear, whatever codec the store has. */
    public static byte[] of(RunHandle<?> run) {
        RunInfo info = run.info();
        ObjectNode root = Json.object()
                .put("format", FORMAT)
                .put("flow", info.flow())
                .put("tenant", info.tenant())
                .put("id", info.id());
        ArrayNode events = root.putArray("events");
        for (RunEvent event : run.history()) {
            ObjectNode node = events.addObject()
                    .put("type", event.type().name())
                    .put("path", event.path())
                    .put("label", event.label())
                    .put("time", event.time().toEpochMilli());
            node.set("arguments", event.arguments())
                    .set("value", event.value())
                    .set("detail", event.detail())
                    .removeIf(JsonNode::isMissingNode);
        }
        return Json.mapper().writerWithDefaultPrettyPrinter().writeValueAsBytes(root);
    }
}
