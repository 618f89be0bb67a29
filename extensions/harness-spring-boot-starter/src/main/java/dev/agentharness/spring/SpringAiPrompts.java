package dev.agentharness.spring;

import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelBridge;
import dev.agentharness.llm.ModelSettings;
import dev.agentharness.llm.Part;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.llm.ToolSpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.content.Media;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.util.MimeType;

/** Our requests as Spring AI's prompts. What they cannot say is refused with an IllegalArgumentException, never dropped. */
final class SpringAiPrompts {
    private static final Pattern DATA_URL = Pattern.compile("data:([\\w.+-]+/[\\w.+-]+);base64,");

    private SpringAiPrompts() {}

    static Prompt of(ChatRequest request, ChatOptions defaults) {
        List<Message> messages = request.outputSchema() == null
                ? request.messages()
                : ModelBridge.askingFor(request.outputSchema(), request.messages());
        Map<String, String> toolsByCall = new HashMap<>();
        List<org.springframework.ai.chat.messages.Message> translated = new ArrayList<>();
        for (Message message : messages) {
            message.calls().forEach(call -> toolsByCall.put(call.id(), ModelBridge.toolName(call.name())));
            translated.add(
                    switch (message.role()) {
                        case SYSTEM -> new SystemMessage(message.text());
                        case USER ->
                            UserMessage.builder()
                                    .text(message.text())
                                    .media(media(message))
                                    .build();
                        case ASSISTANT -> assistant(message);
                        case TOOL -> result(message, toolsByCall.getOrDefault(message.callId(), ""));
                    });
        }
        return new Prompt(translated, options(request, defaults.mutate()));
    }

    private static AssistantMessage assistant(Message message) {
        return AssistantMessage.builder()
                .content(message.text())
                .toolCalls(message.calls().stream()
                        .map(ModelBridge::replayable)
                        .map(call ->
                                new AssistantMessage.ToolCall(call.id(), "function", call.name(), call.arguments()))
                        .toList())
                .build();
    }

    private static ToolResponseMessage result(Message message, String tool) {
        refuseIf(!media(message).isEmpty(), "media in a tool's result");
        return ToolResponseMessage.builder()
                .responses(List.of(new ToolResponseMessage.ToolResponse(
                        ModelBridge.callId(message.callId()), tool, message.text())))
                .build();
    }

    private static List<Media> media(Message message) {
        List<Media> media = new ArrayList<>();
        for (Part part : message.parts()) {
            if (part instanceof Part.Image image) {
                media.add(media(image.url()));
            } else if (part instanceof Part.Pdf pdf) {
                media.add(media(pdf.url()));
            }
        }
        return media;
    }

    private static Media media(String url) {
        Matcher head = DATA_URL.matcher(url);
        refuseIf(!head.lookingAt(), "media by URL, whose type is not known");
        return Media.builder()
                .mimeType(MimeType.valueOf(head.group(1)))
                .data(Base64.getDecoder().decode(url.substring(head.end())))
                .build();
    }

    private static ChatOptions options(ChatRequest request, ChatOptions.Builder<?> options) {
        ModelSettings settings = request.settings();
        refuseIf(request.toolChoice().mode() == ToolChoice.Mode.REQUIRED, "a forced tool call");
        refuseIf(
                settings.reasoningEffort() != null || settings.parallelToolCalls() != null,
                "reasoningEffort or parallelToolCalls in a request; set them in the model's own options");
        Optional.ofNullable(settings.temperature()).ifPresent(options::temperature);
        Optional.ofNullable(settings.topP()).ifPresent(options::topP);
        Optional.ofNullable(settings.maxOutputTokens()).ifPresent(options::maxTokens);
        if (!settings.stop().isEmpty()) {
            options.stopSequences(settings.stop());
        }
        List<ToolCallback> tools = request.toolChoice().mode() == ToolChoice.Mode.NONE
                ? List.of()
                : request.tools().stream().<ToolCallback>map(Shown::new).toList();
        if (options instanceof ToolCallingChatOptions.Builder<?> calling) {
            calling.toolCallbacks(tools);
        } else {
            refuseIf(!tools.isEmpty(), "tools for this model, whose options are not ToolCallingChatOptions");
        }
        return options.build();
    }

    private static void refuseIf(boolean asked, String what) {
        if (asked) {
            throw new IllegalArgumentException("Spring AI cannot take " + what);
        }
    }

    /** A tool that can be described and not called. */
    private record Shown(ToolSpec tool) implements ToolCallback {
        @Override
        public ToolDefinition getToolDefinition() {
            return ToolDefinition.builder()
                    .name(ModelBridge.toolName(tool.name()))
                    .description(tool.description())
                    .inputSchema(tool.parameters().toString())
                    .build();
        }

        @Override
        public String call(String arguments) {
            throw new IllegalStateException(
                    "The agent runs \"" + tool.name() + "\" as a recorded step; a model must not.");
        }
    }
}
