package dev.agentharness.mcp;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.Effect;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillContext;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.Content;
import io.modelcontextprotocol.spec.McpSchema.EmbeddedResource;
import io.modelcontextprotocol.spec.McpSchema.ResourceLink;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import io.modelcontextprotocol.spec.McpSchema.TextResourceContents;
import java.util.StringJoiner;
import tools.jackson.databind.JsonNode;

/** Calls one tool of a server, and says what the answer means for the call's outcome. */
record RemoteTool(Link link, String name, Effect effect, boolean errorsMeanNotDone)
        implements Skill.Handler<JsonNode, JsonNode> {
    private static final String TOOL_ERROR = "MCP_TOOL_ERROR";

    @Override
    public JsonNode handle(JsonNode arguments, SkillContext context) {
        var request =
                CallToolRequest.builder(name).arguments(Wire.map(arguments)).build();
        CallToolResult result;
        try {
            result = link.send(client -> client.callTool(request));
        } catch (McpError e) {
            // Not even "invalid params" proves that nothing ran: servers also use it for a result that breaks its
            // schema.
            throw failure(requireNonNullElse(e.getMessage(), "The server gave an error."), false);
        }
        String text = text(result, context);
        if (Boolean.TRUE.equals(result.isError())) {
            boolean unfinished = result.meta() != null && result.meta().containsKey(Wire.UNFINISHED_RUN);
            throw failure(text, errorsMeanNotDone && !unfinished);
        }
        return Json.tree(requireNonNullElse(result.structuredContent(), text));
    }

    /** A tool may fail halfway through its write, and a model that is told "failed" writes again. */
    private HarnessException failure(String message, boolean notDone) {
        return effect == Effect.READ_ONLY || notDone
                ? new RefusedException(TOOL_ERROR, message)
                : new HarnessException(TOOL_ERROR, message);
    }

    private static String text(CallToolResult result, SkillContext context) {
        StringJoiner text = new StringJoiner("\n");
        for (Content block : result.content()) {
            if (block instanceof TextContent plain) {
                text.add(plain.text());
            } else if (block instanceof ResourceLink link) {
                text.add(link.uri());
            } else if (block instanceof EmbeddedResource embedded
                    && embedded.resource() instanceof TextResourceContents resource) {
                text.add(resource.text());
            } else {
                context.warn("The tool also gave binary content (" + block.type() + "), which was left out.");
            }
        }
        return text.toString();
    }
}
