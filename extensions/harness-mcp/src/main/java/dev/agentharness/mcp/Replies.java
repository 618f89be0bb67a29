package dev.agentharness.mcp;

import dev.agentharness.skills.SkillResult;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** How the end of a served call is put to the client. */
final class Replies {
    private Replies() {}

    static CallToolResult of(SkillResult<JsonNode> result) {
        return result.success()
                ? value(result.value(), result.warnings())
                : notDone(result.errorCode() + ": " + result.errorMessage());
    }

    static CallToolResult value(@Nullable JsonNode value, List<String> warnings) {
        var reply = CallToolResult.builder().isError(false);
        if (value != null) {
            reply.addTextContent(value.isString() ? value.stringValue() : value.toString());
            if (value.isObject()) {
                reply.structuredContent(Wire.map(value));
            }
        }
        warnings.forEach(warning -> reply.addTextContent("Warning: " + warning));
        return reply.build();
    }

    static CallToolResult notDone(String message) {
        return CallToolResult.builder().isError(true).addTextContent(message).build();
    }

    static CallToolResult unfinished(String runId, String state, boolean mayWrite) {
        String advice = mayWrite
                ? "Do not repeat this call: a write may have happened, or may still happen. Give the run id to an operator."
                : "The call only reads, so it is safe to repeat.";
        return CallToolResult.builder()
                .isError(true)
                .addTextContent(state + "\n" + advice)
                .meta(Map.of(Wire.UNFINISHED_RUN, runId))
                .build();
    }
}
