package dev.agentharness.langchain4j;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelBridge;
import dev.agentharness.llm.ModelSettings;
import dev.agentharness.llm.Part;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.llm.ToolSpec;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.ImageContent;
import dev.langchain4j.data.message.PdfFileContent;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.request.ResponseFormat;
import dev.langchain4j.model.chat.request.ResponseFormatType;
import dev.langchain4j.model.chat.request.json.JsonRawSchema;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.databind.node.ObjectNode;

/** Says a request in LangChain4j's terms. */
final class Requests {
    private static final Pattern DATA_URL = Pattern.compile("data:([^;,]+);base64,");

    /** All that LangChain4j takes at the top of a tool's schema. */
    private static final List<String> ROOT_KEYWORDS = List.of("type", "properties", "required", "$defs");

    private final ModelBridge bridge;
    private final boolean enforcesSchemas;

    Requests(ModelBridge bridge, boolean enforcesSchemas) {
        this.bridge = bridge;
        this.enforcesSchemas = enforcesSchemas;
    }

    dev.langchain4j.model.chat.request.ChatRequest translate(ChatRequest request) {
        ModelSettings settings = request.settings();
        var out = dev.langchain4j.model.chat.request.ChatRequest.builder()
                .temperature(settings.temperature())
                .topP(settings.topP())
                .maxOutputTokens(settings.maxOutputTokens())
                .stopSequences(settings.stop());
        ToolChoice choice = request.toolChoice();
        // LangChain4j cannot name the tool to call, so that one is offered alone.
        out.toolSpecifications(request.tools().stream()
                .filter(tool -> choice.tool() == null || tool.name().equals(choice.tool()))
                .map(Requests::tool)
                .toList());
        if (!request.tools().isEmpty() && choice.mode() != ToolChoice.Mode.AUTO) {
            out.toolChoice(dev.langchain4j.model.chat.request.ToolChoice.valueOf(
                    choice.mode().name()));
        }
        List<Message> messages = request.messages();
        JsonSchema schema = request.outputSchema();
        if (schema != null) {
            Optional<JsonSchema> strict = enforcesSchemas ? ModelBridge.strict(schema) : Optional.empty();
            if (strict.isPresent()) {
                out.responseFormat(format(strict.get()));
            } else {
                messages = ModelBridge.askingFor(schema, messages);
            }
        }
        return out.messages(messages(messages)).build();
    }

    private static ResponseFormat format(JsonSchema schema) {
        return ResponseFormat.builder()
                .type(ResponseFormatType.JSON)
                .jsonSchema(dev.langchain4j.model.chat.request.json.JsonSchema.builder()
                        .name("answer")
                        .rootElement(JsonRawSchema.from(schema.toString()))
                        .build())
                .build();
    }

    private static ToolSpecification tool(ToolSpec tool) {
        ObjectNode parameters = tool.parameters().tree().put("type", "object");
        ObjectNode rest = parameters.deepCopy().remove(ROOT_KEYWORDS).remove(List.of("$schema", "$id"));
        if (rest.path("additionalProperties").isBoolean()) {
            rest.remove("additionalProperties");
        }
        ObjectNode described = Json.object()
                .put("name", ModelBridge.toolName(tool.name()))
                .put("description", tool.description() + (rest.isEmpty() ? "" : "\nIts arguments also fit: " + rest));
        described.set("parameters", parameters.retain(ROOT_KEYWORDS));
        return ToolSpecification.fromJson(described.toString());
    }

    private List<ChatMessage> messages(List<Message> messages) {
        List<ChatMessage> out = new ArrayList<>();
        Map<String, String> toolOfCall = new HashMap<>();
        List<Content> fromTools = new ArrayList<>();
        for (int i = 0; i < messages.size(); i++) {
            Message message = messages.get(i);
            message.calls().forEach(call -> toolOfCall.put(call.id(), ModelBridge.toolName(call.name())));
            out.add(
                    switch (message.role()) {
                        case SYSTEM -> SystemMessage.from(message.text());
                        case USER ->
                            UserMessage.from(message.parts().stream()
                                    .map(Requests::content)
                                    .toList());
                        case ASSISTANT -> assistant(message);
                        case TOOL -> {
                            message.parts().stream()
                                    .filter(part -> !(part instanceof Part.Text))
                                    .map(Requests::content)
                                    .forEach(fromTools::add);
                            yield ToolExecutionResultMessage.builder()
                                    .id(ModelBridge.callId(message.callId()))
                                    .toolName(toolOfCall.get(message.callId()))
                                    .text(message.text())
                                    .isError(message.isError())
                                    .build();
                        }
                    });
            // Few providers take files in a result, and nothing may come between the results of one turn.
            if (!fromTools.isEmpty()
                    && (i + 1 == messages.size() || messages.get(i + 1).role() != Message.Role.TOOL)) {
                fromTools.add(0, TextContent.from("These files are part of the tool results above."));
                out.add(UserMessage.from(List.copyOf(fromTools)));
                fromTools.clear();
            }
        }
        return out;
    }

    private AiMessage assistant(Message message) {
        return Reasoning.restore(bridge.stateOf(message))
                .text(message.text().isEmpty() && !message.calls().isEmpty() ? null : message.text())
                .toolExecutionRequests(message.calls().stream()
                        .map(ModelBridge::replayable)
                        .map(Requests::call)
                        .toList())
                .build();
    }

    private static ToolExecutionRequest call(ToolCall call) {
        return ToolExecutionRequest.builder()
                .id(call.id())
                .name(call.name())
                .arguments(call.arguments())
                .build();
    }

    private static Content content(Part part) {
        if (part instanceof Part.Image image) {
            return media(image.url(), ImageContent::from, ImageContent::from);
        }
        if (part instanceof Part.Pdf pdf) {
            return media(pdf.url(), PdfFileContent::from, PdfFileContent::from);
        }
        return TextContent.from(((Part.Text) part).text());
    }

    private static Content media(
            String url, BiFunction<String, String, Content> inline, Function<URI, Content> linked) {
        var data = DATA_URL.matcher(url);
        if (data.lookingAt()) {
            return inline.apply(url.substring(data.end()), data.group(1));
        }
        // Some of LangChain4j's models load the URL themselves, and would read a local file.
        if (url.regionMatches(true, 0, "file:", 0, 5)) {
            throw new IllegalArgumentException("a file: URL is not sent. Give the file's bytes.");
        }
        return linked.apply(URI.create(url));
    }
}
