package dev.agentharness.graph;

import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Undoes finished visits after a failure. What is owed is stored as the node's path through subgraphs and an input. */
final class Compensation {
    private static final String COMPENSATED = "COMPENSATED";
    static final String FAILED = "COMPENSATION_FAILED";
    private static final String NODE = "node";
    private static final String INPUT = "input";

    private Compensation() {}

    /** What a finished visit owes. A subgraph's own compensation stands for those of the nodes inside it. */
    static <S> List<JsonNode> owed(String node, Definition.Vertex<S> vertex, Outcome<S> done) {
        if (vertex.undo() != null) {
            ObjectNode owed = Json.object()
                    .set(INPUT, vertex.undo().inputFrom(done.state().value()));
            owed.putArray(NODE).add(node);
            return List.of(owed);
        }
        if (done.undo().isEmpty()) {
            return List.of();
        }
        List<JsonNode> nested =
                done.undo().stream().<JsonNode>map(JsonNode::deepCopy).toList();
        nested.forEach(owed -> owed.withArrayProperty(NODE).insert(0, node));
        return nested;
    }

    /**
     * An undo's input comes from the state after the visit, so there is none if a node's own code fails after its write.
     * Going on, or undoing the rest, would leave that write behind for good. A resume can still finish the visit.
     */
    static void checkNoWriteIsStranded(String node, String visit, StepFailedException failed, RunContext run) {
        boolean fromUndoing = failed.code().equals(COMPENSATED) || failed.code().equals(FAILED);
        if (!fromUndoing && failed.origin().equals(run.pathOf(visit)) && run.hasWritten(visit)) {
            throw new HarnessException(
                    FAILED,
                    failed.getMessage() + " Node \"" + node
                            + "\" has written, and cannot be undone until it finishes. Mend it and resume: the write is not repeated.",
                    failed);
        }
    }

    /** Undoes what is owed, newest first, and returns what to throw. */
    static RuntimeException after(RuntimeException failure, List<JsonNode> owed, Definition<?> graph, RunContext run) {
        String code = failure instanceof HarnessException ours ? ours.code() : "";
        // While an undo further in is outstanding, older writes stay as they are.
        if (code.equals(FAILED)) {
            return failure;
        }
        for (Throwable otherBranch : failure.getSuppressed()) {
            if (otherBranch instanceof HarnessException ours && ours.code().equals(FAILED)) {
                return new HarnessException(FAILED, failure.getMessage() + " " + ours.getMessage(), failure);
            }
        }
        if (owed.isEmpty()) {
            return failure;
        }
        for (int i = owed.size() - 1; i >= 0; i--) {
            try {
                undo("undo-" + (i + 1), owed.get(i), graph, run);
            } catch (Exception undoFailed) {
                return new HarnessException(
                        FAILED,
                        failure.getMessage() + " Undoing its work failed too, and a resume tries again. "
                                + undoFailed.getMessage(),
                        undoFailed);
            }
        }
        // Not as the cause: a resume would then run the failed node again, and go on as if nothing had been undone.
        HarnessException undone = new HarnessException(
                COMPENSATED,
                failure.getMessage()
                        + (code.equals(COMPENSATED) ? "" : " The finished work was undone, so the run cannot go on."));
        undone.addSuppressed(failure);
        return undone;
    }

    private static void undo(String name, JsonNode owed, Definition<?> graph, RunContext run) throws Exception {
        Definition.Vertex<?> vertex = find(owed.path(NODE), graph);
        String node = owed.path(NODE).valueStream().map(JsonNode::asString).collect(Collectors.joining("/"));
        run.checkpoints()
                .untimed(() -> run.scope(
                        name,
                        "undo:" + node,
                        JsonType.of(Boolean.class),
                        vertex == null ? RetryPolicy.none() : vertex.retry(),
                        inside -> {
                            Definition.Undo<?, ?> undo = vertex == null ? null : vertex.undo();
                            if (vertex == null || undo == null) {
                                throw inside.checkpoints()
                                        .changedCode("the run must undo \"" + node
                                                + "\", for which the graph has no compensation");
                            }
                            return inside.checkpoints().within(vertex.timeout(), () -> {
                                undo.run(owed.path(INPUT), inside);
                                return true;
                            });
                        }));
    }

    private static Definition.@Nullable Vertex<?> find(JsonNode path, Definition<?> graph) {
        Definition.Vertex<?> vertex = null;
        Definition<?> inside = graph;
        for (JsonNode node : path) {
            vertex = inside == null ? null : inside.vertices().get(node.asString());
            inside = vertex == null ? null : vertex.action().subgraph();
        }
        return vertex;
    }
}
