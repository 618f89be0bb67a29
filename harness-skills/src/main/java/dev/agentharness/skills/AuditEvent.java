package dev.agentharness.skills;

import dev.agentharness.core.Caller;
import dev.agentharness.core.json.Sensitive;
import java.time.Instant;
import tools.jackson.databind.JsonNode;

/**
 * Who tried what, and how it ended. {@link Sensitive} fields are masked.
 *
 * @param key the same for every attempt at one call
 */
public record AuditEvent(
        Instant time,
        Caller caller,
        String runId,
        String path,
        String key,
        JsonNode arguments,
        SkillResult<JsonNode> result) {}
