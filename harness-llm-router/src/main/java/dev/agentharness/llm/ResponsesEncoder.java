package dev.agentharness.llm;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Writes Responses requests. */
final class ResponsesEncoder {
    private static final int MIN_OUTPUT_TOKENS = 16;

    private final Endpoint endpoint;
    private final boolean streaming;
    private final Object identity = new Object();

    ResponsesEncoder(Endpoint endpoint, boolean streaming) {
        this.endpoint = endpoint;
        this.streaming = streaming;
    }

    byte[] encode(ChatRequest request, ModelSettings settings) {
        RequestBody body = new RequestBody();
        body.fields
                .put("model", endpoint.model)
                .put("stream", streaming)
                .put("store", false)
                .putArray("include")
                .add("reasoning.encrypted_content");
        body.putIfSet("temperature", settings.temperature());
        body.putIfSet("top_p", settings.topP());
        if (settings.maxOutputTokens() != null) {
            body.fields.put("max_output_tokens", Math.max(MIN_OUTPUT_TOKENS, settings.maxOutputTokens()));
        }
        if (settings.reasoningEffort() != null) {
            body.fields.putObject("reasoning").put("effort", settings.reasoningEffort());
        }
        JsonSchema schema = request.outputSchema();
        if (schema != null) {
            Schemas.putOpenAiFormat(
                    body.fields.putObject("text").putObject("format").put("type", "json_schema"), schema);
        }
        tools(body, request, settings);
        request.messages().forEach(message -> body.add("input", message.encodings.get(identity, message, this::items)));
        return body.toBytes(endpoint.extraBody);
    }

    private void tools(RequestBody body, ChatRequest request, ModelSettings settings) {
        if (request.tools().isEmpty()) {
            return;
        }
        request.tools().forEach(tool -> body.add("tools", tool.encodings.get(identity, tool, ResponsesEncoder::tool)));
        ToolChoice choice = request.toolChoice();
        if (choice.tool() != null) {
            body.fields.putObject("tool_choice").put("type", "function").put("name", WireNames.tool(choice.tool()));
        } else if (choice.mode() != ToolChoice.Mode.AUTO) {
            body.fields.put("tool_choice", choice.mode() == ToolChoice.Mode.NONE ? "none" : "required");
        }
        body.putIfSet("parallel_tool_calls", settings.parallelToolCalls());
    }

    /** Left out, {@code strict} would be true here, and would make every optional argument required. */
    private static byte[] tool(ToolSpec tool) {
        return RequestBody.bytes(Json.object()
                .put("type", "function")
                .put("name", WireNames.tool(tool.name()))
                .put("description", tool.description())
                .put("strict", false)
                .set("parameters", Schemas.parameters(tool)));
    }

    private byte[] items(Message message) {
        ArrayNode items = JsonNodeFactory.instance.arrayNode();
        switch (message.role()) {
            case ASSISTANT -> assistant(items, message);
            case TOOL ->
                items.addObject()
                        .put("type", "function_call_output")
                        .put("call_id", WireNames.callId(message.callId()))
                        .set("output", content(message));
            case SYSTEM, USER ->
                items.addObject()
                        .put("role", message.role() == Message.Role.USER ? "user" : "system")
                        .set("content", content(message));
        }
        return RequestBody.items(items);
    }

    private static JsonNode content(Message message) {
        if (!message.hasMedia()) {
            return JsonNodeFactory.instance.stringNode(message.text());
        }
        ArrayNode parts = JsonNodeFactory.instance.arrayNode();
        for (Part part : message.parts()) {
            if (part instanceof Part.Text text) {
                parts.addObject().put("type", "input_text").put("text", text.text());
            } else if (part instanceof Part.Image image) {
                parts.addObject()
                        .put("type", "input_image")
                        .put("image_url", image.url())
                        .put("detail", "auto");
            } else if (part instanceof Part.Pdf pdf && pdf.url().startsWith("data:")) {
                parts.addObject()
                        .put("type", "input_file")
                        .put("filename", pdf.filename())
                        .put("file_data", pdf.url());
            } else if (part instanceof Part.Pdf pdf) {
                parts.addObject().put("type", "input_file").put("file_url", pdf.url());
            }
        }
        return parts;
    }

    private void assistant(ArrayNode items, Message message) {
        Outline.fill(
                message,
                endpoint.origin,
                items::add,
                (item, text) -> {
                    items.add(item.put("type", "message").put("role", "assistant"));
                    item.put("status", "completed")
                            .putArray("content")
                            .addObject()
                            .put("type", "output_text")
                            .put("text", text)
                            .putArray("annotations");
                    if (!item.has("id")) {
                        item.put("content", text).remove("status");
                    }
                },
                (item, call) -> items.add(item.put("type", "function_call")
                        .put("call_id", WireNames.callId(call.id()))
                        .put("name", WireNames.tool(call.name()))
                        .put("arguments", call.replayableArguments())));
    }
}
