package dev.agentharness.llm;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.llm.Provider.Quirk;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Writes Chat Completions requests. */
final class ChatEncoder {
    static final String CALL_EXTRAS = "call_extras";
    static final String THINKING = "thinking";
    private static final Message ACKNOWLEDGED = Message.assistant("Done.");

    private final Endpoint endpoint;
    private final Provider provider;
    private final boolean streaming;
    private final Object identity = new Object();

    ChatEncoder(Endpoint endpoint, Provider provider, boolean streaming) {
        this.endpoint = endpoint;
        this.provider = provider;
        this.streaming = streaming;
    }

    byte[] encode(ChatRequest request, ModelSettings settings) {
        RequestBody body = new RequestBody();
        body.fields.put("model", endpoint.model);
        if (streaming) {
            body.fields.put("stream", true);
            if (!provider.has(Quirk.NO_STREAM_OPTIONS)) {
                body.fields.putObject("stream_options").put("include_usage", true);
            }
        }
        if (provider.has(Quirk.CACHE_CONTROL) && endpoint.model.startsWith("anthropic/")) {
            body.fields.putObject("cache_control").put("type", "ephemeral");
        }
        settings(body, settings);
        tools(body, request, settings);
        messages(
                body,
                request.outputSchema() == null
                        ? request.messages()
                        : outputFormat(body, request, request.outputSchema()));
        return body.toBytes(endpoint.extraBody);
    }

    private void settings(RequestBody body, ModelSettings settings) {
        body.putIfSet("temperature", settings.temperature());
        body.putIfSet("top_p", settings.topP());
        body.putIfSet("stop", settings.stop());
        body.putIfSet(
                provider.has(Quirk.MAX_COMPLETION_TOKENS) ? "max_completion_tokens" : "max_tokens",
                settings.maxOutputTokens());
        if (settings.reasoningEffort() != null && provider.has(Quirk.NESTED_REASONING_EFFORT)) {
            body.fields.putObject("reasoning").put("effort", settings.reasoningEffort());
        } else {
            body.putIfSet("reasoning_effort", settings.reasoningEffort());
        }
    }

    private void tools(RequestBody body, ChatRequest request, ModelSettings settings) {
        if (request.tools().isEmpty()) {
            return;
        }
        ToolChoice choice = request.toolChoice();
        boolean alone = choice.tool() != null && provider.has(Quirk.NO_NAMED_TOOL_CHOICE);
        for (ToolSpec tool : request.tools()) {
            if (!alone || tool.name().equals(choice.tool())) {
                body.add("tools", tool.encodings.get(identity, tool, ChatEncoder::tool));
            }
        }
        if (choice.tool() != null && !alone) {
            body.fields
                    .putObject("tool_choice")
                    .put("type", "function")
                    .putObject("function")
                    .put("name", WireNames.tool(choice.tool()));
        } else if (choice.mode() != ToolChoice.Mode.AUTO) {
            body.fields.put("tool_choice", choice.mode() == ToolChoice.Mode.NONE ? "none" : "required");
        }
        if (choice.mode() == ToolChoice.Mode.REQUIRED && provider.has(Quirk.NO_FORCED_CALL_WHILE_THINKING)) {
            body.fields.putObject("thinking").put("type", "disabled");
        }
        body.putIfSet("parallel_tool_calls", settings.parallelToolCalls());
    }

    private static byte[] tool(ToolSpec tool) {
        ObjectNode node = Json.object().put("type", "function");
        node.putObject("function")
                .put("name", WireNames.tool(tool.name()))
                .put("description", tool.description())
                .set("parameters", Schemas.parameters(tool));
        return RequestBody.bytes(node);
    }

    /** Returns the messages, with the schema in the system prompt if the server cannot be relied on to enforce it. */
    private List<Message> outputFormat(RequestBody body, ChatRequest request, JsonSchema schema) {
        if (request.tools().isEmpty() || !provider.has(Quirk.NO_SCHEMA_WITH_TOOLS)) {
            if (provider.has(Quirk.JSON_OBJECT_ONLY)) {
                body.fields.putObject("response_format").put("type", "json_object");
            } else {
                Schemas.putOpenAiFormat(
                        body.fields
                                .putObject("response_format")
                                .put("type", "json_schema")
                                .putObject("json_schema"),
                        schema);
                if (!provider.has(Quirk.SCHEMA_NOT_ENFORCED)) {
                    return request.messages();
                }
            }
        }
        return ModelBridge.askingFor(schema, request.messages());
    }

    private void messages(RequestBody body, List<Message> messages) {
        List<Part> fromTools = new ArrayList<>(0);
        for (int i = 0; i < messages.size(); i++) {
            Message message = messages.get(i);
            add(body, message);
            if (message.role() != Message.Role.TOOL) {
                continue;
            }
            if (message.hasMedia()) {
                message.parts().stream()
                        .filter(part -> !(part instanceof Part.Text))
                        .forEach(fromTools::add);
            }
            Message.Role next = i + 1 < messages.size() ? messages.get(i + 1).role() : Message.Role.ASSISTANT;
            if (next != Message.Role.TOOL
                    && provider.has(Quirk.STRICT_HISTORY)
                    && (next == Message.Role.USER || !fromTools.isEmpty())) {
                add(body, ACKNOWLEDGED);
            }
            // A tool's message holds text alone, and nothing may come between the results of one turn.
            if (next != Message.Role.TOOL && !fromTools.isEmpty()) {
                add(
                        body,
                        Message.user(
                                "These files are part of the tool results above.", fromTools.toArray(Part[]::new)));
                fromTools.clear();
            }
        }
    }

    private void add(RequestBody body, Message message) {
        body.add("messages", message.encodings.get(identity, message, this::message));
    }

    private byte[] message(Message message) {
        ObjectNode node = Json.object().put("role", message.role().name().toLowerCase(Locale.ROOT));
        if (message.role() == Message.Role.ASSISTANT) {
            assistant(node, message);
        } else if (message.role() == Message.Role.TOOL) {
            node.put("tool_call_id", callId(message.callId())).put("content", message.text());
        } else if (message.hasMedia()) {
            ArrayNode content = node.putArray("content");
            message.parts().forEach(part -> part(content.addObject(), part));
        } else {
            node.put("content", message.text());
        }
        return RequestBody.bytes(node);
    }

    private void part(ObjectNode node, Part part) {
        if (part instanceof Part.Text text) {
            node.put("type", "text").put("text", text.text());
        } else if (part instanceof Part.Image image) {
            node.put("type", "image_url").putObject("image_url").put("url", image.url());
        } else if (part instanceof Part.Pdf pdf && pdf.url().startsWith("data:")) {
            node.put("type", "file")
                    .putObject("file")
                    .put("filename", pdf.filename())
                    .put("file_data", pdf.url());
        } else {
            throw ModelException.ofRequest(
                    ModelException.Kind.FALLBACK,
                    endpoint.name + ": Chat Completions cannot take a PDF by URL. Give its bytes.");
        }
    }

    private void assistant(ObjectNode node, Message message) {
        ObjectNode state =
                !provider.has(Quirk.NO_REASONING_BACK) && message.stateFor(endpoint.origin) instanceof ObjectNode own
                        ? own
                        : Json.object();
        JsonNode callExtras = requireNonNullElse(state.remove(CALL_EXTRAS), JsonNodeFactory.instance.missingNode());
        JsonNode thinking = state.remove(THINKING);
        if (thinking == null) {
            node.put("content", message.text().isEmpty() && !message.calls().isEmpty() ? null : message.text());
        } else {
            ArrayNode content = node.putArray("content");
            content.addObject()
                    .put("type", THINKING)
                    .putArray(THINKING)
                    .addObject()
                    .put("type", "text")
                    .set("text", thinking);
            message.parts().forEach(part -> part(content.addObject(), part));
        }
        if (provider.has(Quirk.REASONING_CONTENT_REQUIRED)) {
            node.put("reasoning_content", "");
        }
        node.setAll(state);
        for (int i = 0; i < message.calls().size(); i++) {
            ToolCall call = message.calls().get(i);
            ObjectNode sent = node.withArrayProperty("tool_calls")
                    .addObject()
                    .put("id", callId(call.id()))
                    .put("type", "function");
            sent.putObject("function")
                    .put("name", WireNames.tool(call.name()))
                    .put("arguments", call.replayableArguments());
            if (callExtras.has(String.valueOf(i))) {
                sent.set("extra_content", callExtras.get(String.valueOf(i)));
            } else if (provider.has(Quirk.THOUGHT_SIGNATURE_REQUIRED) && !message.isFrom(endpoint.origin)) {
                sent.putObject("extra_content")
                        .putObject("google")
                        .put("thought_signature", "skip_thought_signature_validator");
            }
        }
    }

    private String callId(String id) {
        return provider.has(Quirk.STRICT_HISTORY) ? WireNames.shortCallId(id) : WireNames.callId(id);
    }
}
