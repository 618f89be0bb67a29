package dev.agentharness.core;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** An append-only log that runs take turns at. A run's turn is appended in the commit that completes or cancels it. */
public interface Conversation {
    /**
     * One finished run.
     *
     * @param content what its flow gave to {@link #append}; absent if it gave nothing, or was cancelled
     * @param writes for a cancelled run, the writes that it had started
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Turn(String runId, JsonNode input, boolean cancelled, Optional<JsonNode> content, List<Written> writes) {}

    /** A write of a cancelled turn. With no result, it is not known whether it happened. */
    record Written(String label, JsonNode arguments, Optional<JsonNode> result) {}

    /** The turns before this one. How many there are is recorded as a step, so call it once. */
    List<Turn> earlier();

    /** Sets what this run's turn holds if the run completes. */
    void append(JsonNode content);
}
