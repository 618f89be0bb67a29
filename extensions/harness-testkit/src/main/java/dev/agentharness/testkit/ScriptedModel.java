package dev.agentharness.testkit;

import dev.agentharness.core.json.Json;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.llm.Usage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A model that says what a test wrote for it, and fails the test if a turn is missing or left over.
 *
 * <p>It is safe under crashes: a request that it has seen gets the same reply again, as happens when a run repeats a
 * model call that was not yet stored. A scripted failure is used up like any turn, so a retry gets the next one.
 */
public final class ScriptedModel implements ChatModel, AutoCloseable {
    /** Makes one reply. Throw a {@link ModelException} to script a failure. */
    @FunctionalInterface
    public interface Turn {
        Message reply(ChatRequest request);
    }

    private final Deque<Turn> turns;
    private final List<ChatRequest> requests = new ArrayList<>();
    private final Map<List<Message>, Message> answered = new HashMap<>();
    private @Nullable AssertionError overrun;

    private ScriptedModel(List<Turn> turns) {
        this.turns = new ArrayDeque<>(turns);
    }

    public static ScriptedModel of(Turn... turns) {
        return new ScriptedModel(List.of(turns));
    }

    public static Turn text(String text) {
        return request -> Message.assistant(text);
    }

    /** An answer for an agent with a typed output. */
    public static Turn json(Object value) {
        return text(Json.tree(value).toString());
    }

    /** A call; {@code arguments} is JSON text, or a value to write as JSON. */
    public static Turn call(String skill, Object arguments) {
        String json =
                arguments instanceof String text ? text : Json.tree(arguments).toString();
        return request ->
                Message.assistant("", ToolCall.of("call_" + request.messages().size(), skill, json));
    }

    /** Several calls in one turn. */
    public static Turn together(Turn... calls) {
        return request -> {
            List<ToolCall> all = Stream.of(calls)
                    .flatMap(turn -> turn.reply(request).calls().stream())
                    .toList();
            return Message.assistant(
                    "",
                    IntStream.range(0, all.size())
                            .mapToObj(i -> ToolCall.of(
                                    all.get(i).id() + "_" + i,
                                    all.get(i).name(),
                                    all.get(i).arguments()))
                            .toArray(ToolCall[]::new));
        };
    }

    public static Turn failure(ModelException.Kind kind, String message) {
        return request -> {
            throw new ModelException(kind, message);
        };
    }

    @Override
    public ChatReply chat(ChatRequest request, CallContext context) {
        Message reply = replyTo(request);
        if (!reply.text().isEmpty()) {
            context.text(reply.text());
        }
        return ChatReply.of(
                reply,
                reply.calls().isEmpty() ? StopReason.COMPLETE : StopReason.TOOL_CALLS,
                Usage.of(request.estimatedTokens(), reply.estimatedTokens()),
                name());
    }

    private synchronized Message replyTo(ChatRequest request) {
        requests.add(request);
        Message known = answered.get(request.messages());
        if (known != null) {
            return known;
        }
        Turn turn = turns.poll();
        if (turn == null) {
            overrun = new AssertionError("The script has no turn for request " + requests.size() + ", which ends with "
                    + request.messages().get(request.messages().size() - 1));
            throw overrun;
        }
        Message reply = turn.reply(request);
        answered.put(request.messages(), reply);
        return reply;
    }

    @Override
    public String name() {
        return "scripted";
    }

    /** Every request so far, repeats included. */
    public synchronized List<ChatRequest> requests() {
        return List.copyOf(requests);
    }

    /** Fails if a turn was missing, even if the flow swallowed that, or if any is unused. */
    public synchronized void assertFullyUsed() {
        if (overrun != null) {
            throw overrun;
        }
        if (!turns.isEmpty()) {
            throw new AssertionError(
                    "The script has " + turns.size() + " unused turn(s) after " + requests.size() + " request(s).");
        }
    }

    /** The same as {@link #assertFullyUsed()}, for try-with-resources. */
    @Override
    public void close() {
        assertFullyUsed();
    }
}
