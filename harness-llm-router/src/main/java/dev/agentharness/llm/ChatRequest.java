package dev.agentharness.llm;

import dev.agentharness.core.json.JsonSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A conversation, and what the model may do next.
 *
 * @param outputSchema the JSON object that the answer must be, or null for free text
 */
public record ChatRequest(
        List<Message> messages,
        List<ToolSpec> tools,
        ToolChoice toolChoice,
        @Nullable JsonSchema outputSchema,
        ModelSettings settings,
        Routing routing) {
    public ChatRequest {
        messages = List.copyOf(messages);
        tools = List.copyOf(tools);
    }

    public static ChatRequest of(Message... messages) {
        return of(List.of(messages));
    }

    public static ChatRequest of(List<Message> messages) {
        return new ChatRequest(messages, List.of(), ToolChoice.AUTO, null, ModelSettings.NONE, Routing.DEFAULT);
    }

    public ChatRequest withMessages(List<Message> value) {
        return new ChatRequest(value, tools, toolChoice, outputSchema, settings, routing);
    }

    public ChatRequest withTools(List<ToolSpec> value) {
        return new ChatRequest(messages, value, toolChoice, outputSchema, settings, routing);
    }

    public ChatRequest withToolChoice(ToolChoice value) {
        return new ChatRequest(messages, tools, value, outputSchema, settings, routing);
    }

    public ChatRequest withOutputSchema(@Nullable JsonSchema value) {
        return new ChatRequest(messages, tools, toolChoice, value, settings, routing);
    }

    public ChatRequest withSettings(ModelSettings value) {
        return new ChatRequest(messages, tools, toolChoice, outputSchema, value, routing);
    }

    public ChatRequest withRouting(Routing value) {
        return new ChatRequest(messages, tools, toolChoice, outputSchema, settings, value);
    }

    /** A rough size of the prompt, at four characters to a token. */
    public long estimatedTokens() {
        return messages.stream().mapToLong(Message::estimatedTokens).sum()
                + tools.stream().mapToLong(ToolSpec::estimatedTokens).sum();
    }

    boolean has(Class<? extends Part> kind) {
        return messages.stream()
                .anyMatch(message ->
                        message.hasMedia() && message.parts().stream().anyMatch(kind::isInstance));
    }
}
