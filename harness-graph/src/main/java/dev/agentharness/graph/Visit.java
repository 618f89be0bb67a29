package dev.agentharness.graph;

import dev.agentharness.core.RunView;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.JsonType;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One visit to a node, as the journal has it.
 *
 * @param <S> the state
 */
public final class Visit<S> {
    /** How far it has got. */
    public enum Status {
        /** It is working, waiting, or pausing before a retry. */
        OPEN,
        DONE,
        FAILED
    }

    private final JsonType<S> type;
    private final String runId;
    private final String node;
    private final String path;
    private final Trail before;
    private @Nullable Trail after;
    private @Nullable NodeFailure failure;
    private long sequence;
    private int retries;

    Visit(JsonType<S> type, String runId, String node, String path, Trail before) {
        this.type = type;
        this.runId = runId;
        this.node = node;
        this.path = path;
        this.before = before;
    }

    /** What {@link RunView#executionId()} gives inside the node: the same through retries, crashes and resumes. */
    public String executionId() {
        return RunView.executionId(runId, path);
    }

    /** The node's name; inside a subgraph, after the subgraph's name and a slash. */
    public String node() {
        return node;
    }

    /** The path that this visit's events have, or begin with. */
    public String path() {
        return path;
    }

    /** The latest event of this visit. */
    public long sequence() {
        return sequence;
    }

    public int retries() {
        return retries;
    }

    public Status status() {
        return after != null ? Status.DONE : failure != null ? Status.FAILED : Status.OPEN;
    }

    public S input() {
        return type.fromTree(before.state());
    }

    /** The state that the node returned, if it is done. */
    public Optional<S> output() {
        return Optional.ofNullable(after).map(trail -> type.fromTree(trail.state()));
    }

    public Optional<NodeFailure> failure() {
        return Optional.ofNullable(failure);
    }

    /** Something happened inside it. */
    void progress(RunEvent event) {
        sequence = event.sequence();
        failure = null;
    }

    void retried() {
        retries++;
    }

    void done(Trail state) {
        after = state;
    }

    void failed(JsonNode stored) {
        failure = new NodeFailure(
                node, stored.path("code").asString(), stored.path("message").asString());
    }
}
