package dev.agentharness.console;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.RunView;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.ChatReply;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Tells one AG-UI request what a run does. */
final class AgUiEvents {
    private static final Pattern APPROVAL = Pattern.compile("(.+)\\.approval(-\\d+)?", Pattern.DOTALL);

    private final AgUi.RunAgentInput input;
    private final String runId;
    private final Masks masks;
    private final OutputStream out;

    /** The client's messages as they should be. The protocol cannot take text back, but it can replace them all. */
    private final List<JsonNode> messages;

    private final Map<String, ObjectNode> streaming = new HashMap<>();
    private final Map<String, StringBuilder> streamed = new HashMap<>();
    private final Set<String> announced = new HashSet<>();
    private @Nullable String lastText;
    private boolean needsCorrecting;
    private boolean ended;

    AgUiEvents(AgUi.RunAgentInput input, String runId, Masks masks, OutputStream out) {
        this.input = input;
        this.runId = runId;
        this.masks = masks;
        this.out = out;
        this.messages = new ArrayList<>(input.messages());
    }

    /** The path of the call that a question asks approval for. */
    static Optional<String> approvedCall(String path, JsonNode question) {
        Matcher call = APPROVAL.matcher(path);
        return call.matches() && question.has("skill") ? Optional.of(call.group(1)) : Optional.empty();
    }

    synchronized void begin(List<RunEvent> told) {
        send(event("RUN_STARTED").put("threadId", input.threadId()).put("runId", input.runId()));
        // Calls that the client has, and those that went on while it was away.
        messages.forEach(message -> message.path("toolCalls")
                .forEach(call -> announced.add(call.path("id").asString(""))));
        Set<String> finished = messages.stream()
                .map(message -> message.path("toolCallId").asString(""))
                .collect(Collectors.toSet());
        told.stream().filter(event -> !finished.contains(callId(event.path()))).forEach(this::accept);
    }

    synchronized void beat() throws IOException {
        Streams.beat(out);
    }

    synchronized void accept(RunEvent event) {
        boolean skill = event.label().startsWith("skill:");
        switch (event.type()) {
            case TEXT_DELTA -> text(event.path(), event.value().asString(""));
            case TEXT_RESET ->
                List.copyOf(streaming.keySet()).stream()
                        .filter(path -> event.path().isEmpty() || path.equals(event.path()))
                        .forEach(path -> endText(path, ""));
            case ASKED ->
                approvedCall(event.path(), event.arguments())
                        .ifPresent(path -> announce(
                                path,
                                event.arguments().path("skill").asString(""),
                                event.arguments().path("arguments")));
            case WRITE_STARTED, STEP_DONE, STEP_FAILED -> {
                if (skill) {
                    call(event);
                } else if (streaming.containsKey(event.path())) {
                    // A reply that was not streamed is not told: a guard may not have passed it.
                    endText(
                            event.path(),
                            event.type() == EventType.STEP_FAILED
                                    ? ""
                                    : event.label().equals("model")
                                            ? event.value(ChatReply.class).text()
                                            : String.valueOf(streamed.get(event.path())));
                }
            }
            default -> {}
        }
    }

    synchronized void end(RunResult<JsonNode> result, List<PendingRequest> pending) {
        List.copyOf(streaming.keySet()).forEach(path -> endText(path, ""));
        ObjectNode last =
                event("RUN_FINISHED").put("threadId", input.threadId()).put("runId", input.runId());
        List<PendingRequest> questions = pending.stream()
                .filter(request -> request.label().equals("ask"))
                .toList();
        if (result.status() == RunStatus.COMPLETED) {
            JsonNode output = masks.apply(requireNonNullElse(result.output(), Json.object()));
            if (output.isString() ? !output.stringValue().equals(lastText) : lastText == null) {
                String answer = output.isString() ? output.stringValue() : output.toString();
                text("", answer);
                endText("", answer);
            }
            if (!output.isNull()) {
                last.set("result", output);
            }
        } else if (result.status() == RunStatus.WAITING && !questions.isEmpty()) {
            ArrayNode interrupts =
                    last.putObject("outcome").put("type", "interrupt").putArray("interrupts");
            questions.forEach(question -> interrupts.add(interrupt(question)));
        } else {
            last = event("RUN_ERROR").put("code", result.reason().code()).put("message", result.toString());
        }
        if (needsCorrecting) {
            send(event("MESSAGES_SNAPSHOT").set("messages", Json.tree(messages)));
        }
        send(last);
        ended = true;
    }

    private ObjectNode interrupt(PendingRequest question) {
        Optional<String> call = approvedCall(question.path(), question.arguments());
        JsonNode asked = masks.apply(question.arguments());
        ObjectNode interrupt = Json.object()
                .put("id", runId + ":" + question.id())
                .put("reason", call.isPresent() ? "tool_call" : "input_required")
                .put(
                        "message",
                        call.isPresent()
                                ? "Approve " + asked.path("skill").asString("") + "?"
                                : asked.isString() ? asked.stringValue() : asked.toString());
        call.ifPresent(path -> interrupt.put("toolCallId", callId(path)));
        question.expiresAt().ifPresent(time -> interrupt.put("expiresAt", time.toString()));
        return interrupt.set("responseSchema", question.schema().tree());
    }

    private void text(String path, String delta) {
        if (delta.isEmpty()) {
            return;
        }
        ObjectNode message = streaming.computeIfAbsent(path, any -> {
            ObjectNode begun = message("assistant");
            send(about(begun, "TEXT_MESSAGE_START").put("role", "assistant"));
            return begun;
        });
        streamed.computeIfAbsent(path, any -> new StringBuilder()).append(delta);
        send(about(message, "TEXT_MESSAGE_CONTENT").put("delta", delta));
    }

    /** {@code whole} is what the message should say, or empty if it is withdrawn. */
    private void endText(String path, String whole) {
        ObjectNode message = streaming.remove(path);
        if (message == null) {
            return;
        }
        send(about(message, "TEXT_MESSAGE_END"));
        needsCorrecting |= !String.valueOf(streamed.remove(path)).equals(whole);
        if (whole.isEmpty()) {
            messages.remove(message);
        } else {
            message.put("content", whole);
            lastText = whole;
        }
    }

    private void call(RunEvent event) {
        announce(event.path(), event.label().substring("skill:".length()), event.arguments());
        if (event.type() != EventType.WRITE_STARTED) {
            JsonNode result = masks.apply(event.value());
            JsonNode shown = event.type() == EventType.STEP_FAILED
                    ? event.detail().at("/failure/message")
                    : result.path(result.path("success").asBoolean(false) ? "value" : "errorMessage");
            String content = shown.isString() ? shown.stringValue() : shown.toString();
            ObjectNode message =
                    message("tool").put("toolCallId", callId(event.path())).put("content", content);
            send(about(message, "TOOL_CALL_RESULT")
                    .put("toolCallId", callId(event.path()))
                    .put("content", content));
        }
    }

    private void announce(String path, String skill, JsonNode arguments) {
        String id = callId(path);
        if (announced.add(id)) {
            String json = masks.apply(arguments).toString();
            ObjectNode message = message("assistant");
            message.putArray("toolCalls")
                    .addObject()
                    .put("id", id)
                    .put("type", "function")
                    .putObject("function")
                    .put("name", skill)
                    .put("arguments", json);
            send(event("TOOL_CALL_START")
                    .put("toolCallId", id)
                    .put("toolCallName", skill)
                    .set("parentMessageId", message.get("id")));
            send(event("TOOL_CALL_ARGS").put("toolCallId", id).put("delta", json));
            send(event("TOOL_CALL_END").put("toolCallId", id));
        }
    }

    private String callId(String path) {
        return RunView.executionId(runId, path);
    }

    private ObjectNode message(String role) {
        ObjectNode message =
                Json.object().put("id", UUID.randomUUID().toString()).put("role", role);
        messages.add(message);
        return message;
    }

    private static ObjectNode event(String type) {
        return Json.object().put("type", type);
    }

    private static ObjectNode about(JsonNode message, String type) {
        return event(type).set("messageId", message.get("id"));
    }

    private void send(JsonNode event) {
        try {
            if (!ended) {
                out.write(Wire.frame(null, event));
                out.flush();
            }
        } catch (IOException gone) {
            // The run goes on, and the request ends at its next heartbeat.
            ended = true;
        }
    }
}
