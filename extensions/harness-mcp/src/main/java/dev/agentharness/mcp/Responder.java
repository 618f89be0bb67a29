package dev.agentharness.mcp;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.Json;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpStatelessServerHandler;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCRequest;
import io.modelcontextprotocol.spec.McpSchema.JSONRPCResponse;
import io.modelcontextprotocol.spec.McpSchema.ListToolsResult;
import io.modelcontextprotocol.spec.McpSchema.ServerCapabilities;
import io.modelcontextprotocol.spec.McpStatelessServerTransport;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Answers one JSON-RPC message, for either transport. The SDK's server does the handshake. The two tool methods are
 * answered here, because the SDK keeps a list of its own that would fall behind a live registry.
 */
final class Responder implements McpStatelessServerTransport {
    private static final Logger LOG = LoggerFactory.getLogger(Responder.class);

    private final ServedTools tools;
    private final HarnessRuntime runtime;
    private @Nullable McpStatelessServerHandler sdk;

    /** @param malformed whether the message could not be read as a request */
    record Answer(String json, boolean malformed) {}

    private Responder(ServedTools tools, HarnessRuntime runtime) {
        this.tools = tools;
        this.runtime = runtime;
    }

    static Responder of(String name, ServedTools tools, HarnessRuntime runtime) {
        Responder responder = new Responder(tools, runtime);
        McpServer.sync(responder)
                .serverInfo(Wire.identity(name))
                .capabilities(ServerCapabilities.builder().tools(false).build())
                .jsonMapper(Wire.MAPPER)
                .build();
        return responder;
    }

    /** Empty for a notification. Cancellation is one, and is ignored: a run outlives its client. */
    Optional<Answer> answer(String text) {
        JsonNode message;
        try {
            message = Json.parse(text);
        } catch (InvalidValueException e) {
            return malformed(ErrorCodes.PARSE_ERROR, e.getMessage());
        }
        JsonNode id = message.path("id");
        if (!message.path("method").isString() || !(id.isMissingNode() || id.isString() || id.isIntegralNumber())) {
            return malformed(ErrorCodes.INVALID_REQUEST, "Expected one JSON-RPC request or notification.");
        }
        return id.isMissingNode() ? Optional.empty() : Optional.of(new Answer(respond(id, message), false));
    }

    private String respond(JsonNode id, JsonNode message) {
        try {
            return Wire.JSON.writeValueAsString(dispatch(Wire.JSON.treeToValue(message, JSONRPCRequest.class)));
        } catch (McpError e) {
            return error(id, e.getJsonRpcError().code(), e.getJsonRpcError().message());
        } catch (JacksonException e) {
            return error(id, ErrorCodes.INVALID_PARAMS, "The request does not have the form that its method needs.");
        } catch (RuntimeException e) {
            LOG.warn("An MCP request failed", e);
            return error(id, ErrorCodes.INTERNAL_ERROR, "The request failed; the server's log says why.");
        }
    }

    private JSONRPCResponse dispatch(JSONRPCRequest request) {
        return switch (request.method()) {
            case McpSchema.METHOD_TOOLS_LIST ->
                JSONRPCResponse.result(
                        request.id(), ListToolsResult.builder(tools.list()).build());
            case McpSchema.METHOD_TOOLS_CALL -> {
                if (request.params() == null) {
                    throw McpError.builder(ErrorCodes.INVALID_PARAMS)
                            .message("A call must name a tool.")
                            .build();
                }
                var call = Wire.JSON.convertValue(request.params(), CallToolRequest.class);
                yield JSONRPCResponse.result(request.id(), tools.call(runtime, call));
            }
            default ->
                requireNonNull(requireNonNull(sdk)
                        .handleRequest(McpTransportContext.EMPTY, request)
                        .block());
        };
    }

    private static Optional<Answer> malformed(int code, String message) {
        return Optional.of(new Answer(error(NullNode.getInstance(), code, message), true));
    }

    private static String error(JsonNode id, int code, String message) {
        ObjectNode response = Json.object().put("jsonrpc", McpSchema.JSONRPC_VERSION);
        response.set("id", id).putObject("error").put("code", code).put("message", message);
        return response.toString();
    }

    @Override
    public void setMcpHandler(McpStatelessServerHandler handler) {
        sdk = handler;
    }

    @Override
    public Mono<Void> closeGracefully() {
        return Mono.empty();
    }
}
