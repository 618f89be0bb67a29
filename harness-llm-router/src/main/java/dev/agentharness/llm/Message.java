package dev.agentharness.llm;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.agentharness.core.json.Json;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** One message of a conversation, in no provider's form. Immutable, and storable as JSON. */
@JsonAutoDetect(fieldVisibility = JsonAutoDetect.Visibility.ANY, isGetterVisibility = JsonAutoDetect.Visibility.NONE)
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public final class Message {
    /** Who speaks. */
    public enum Role {
        SYSTEM,
        USER,
        ASSISTANT,
        TOOL
    }

    /** Reasoning, signatures and item ids. They mean something to the endpoint and model that made them, and to no other. */
    record ProviderState(String origin, String json) {}

    private final Role role;
    private final List<Part> parts;
    private final List<ToolCall> calls;
    private final String callId;

    @JsonInclude(JsonInclude.Include.NON_DEFAULT)
    private final boolean error;

    private final @Nullable ProviderState state;

    @JsonIgnore
    final Encodings encodings = new Encodings();

    @JsonCreator
    Message(
            @JsonProperty("role") Role role,
            @JsonProperty("parts") @Nullable List<Part> parts,
            @JsonProperty("calls") @Nullable List<ToolCall> calls,
            @JsonProperty("callId") @Nullable String callId,
            @JsonProperty("error") boolean error,
            @JsonProperty("state") @Nullable ProviderState state) {
        this.role = requireNonNull(role, "role");
        this.parts = parts == null ? List.of() : List.copyOf(parts);
        this.calls = calls == null ? List.of() : List.copyOf(calls);
        this.callId = requireNonNullElse(callId, "");
        this.error = error;
        this.state = state;
    }

    public static Message system(String text) {
        return new Message(Role.SYSTEM, parts(text), null, null, false, null);
    }

    public static Message user(String text, Part... media) {
        return new Message(Role.USER, parts(text, media), null, null, false, null);
    }

    public static Message assistant(String text, ToolCall... calls) {
        return new Message(Role.ASSISTANT, parts(text), List.of(calls), null, false, null);
    }

    public static Message toolResult(ToolCall call, String text, Part... media) {
        return new Message(Role.TOOL, parts(text, media), null, call.id(), false, null);
    }

    public static Message toolError(ToolCall call, String text) {
        return new Message(Role.TOOL, parts(text), null, call.id(), true, null);
    }

    static List<Part> parts(String text, Part... media) {
        List<Part> first = text.isEmpty() ? List.of() : List.of(Part.text(text));
        return media.length == 0
                ? first
                : Stream.concat(first.stream(), Stream.of(media)).toList();
    }

    public Role role() {
        return role;
    }

    public List<Part> parts() {
        return parts;
    }

    /** The text parts, joined. */
    public String text() {
        if (parts.size() == 1 && parts.get(0) instanceof Part.Text only) {
            return only.text();
        }
        return parts.isEmpty()
                ? ""
                : parts.stream()
                        .filter(Part.Text.class::isInstance)
                        .map(part -> ((Part.Text) part).text())
                        .collect(Collectors.joining());
    }

    public List<ToolCall> calls() {
        return calls;
    }

    /** For a tool's result, the id of its call; otherwise empty. */
    public String callId() {
        return callId;
    }

    public boolean isError() {
        return error;
    }

    /** A rough size, at four characters to a token. */
    public long estimatedTokens() {
        long characters = 16L + (state == null ? 0 : state.json().length() / 4);
        for (Part part : parts) {
            characters += part instanceof Part.Text text ? text.text().length() : 4_000;
        }
        for (ToolCall call : calls) {
            characters += 24L + call.name().length() + call.arguments().length();
        }
        return characters / 4;
    }

    boolean hasMedia() {
        for (Part part : parts) {
            if (!(part instanceof Part.Text)) {
                return true;
            }
        }
        return false;
    }

    boolean isFrom(String origin) {
        return state != null && state.origin().equals(origin);
    }

    /** The provider's own state if {@code origin} made it; else a missing node. */
    JsonNode stateFor(String origin) {
        return state != null && isFrom(origin)
                ? Json.mapper().readTree(state.json())
                : JsonNodeFactory.instance.missingNode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Message that
                && role == that.role
                && parts.equals(that.parts)
                && calls.equals(that.calls)
                && callId.equals(that.callId)
                && error == that.error
                && Objects.equals(state, that.state);
    }

    @Override
    public int hashCode() {
        return Objects.hash(role, parts, calls, callId, error, state);
    }

    @Override
    public String toString() {
        return role + ": " + text() + (calls.isEmpty() ? "" : " " + calls);
    }
}
