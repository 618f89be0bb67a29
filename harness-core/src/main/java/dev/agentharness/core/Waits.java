package dev.agentharness.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.journal.Draft;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.StoredRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps that wait for the outside: a question and a timer. Neither has a recorded result yet. */
record Waits(Scope scope, StepNode node) {
    static final String ASK = "ask";
    static final String SLEEP = "sleep";

    Entry sleep(Duration duration) {
        long until = node.wait == null ? Notes.after(now(), duration) : until(node.wait);
        if (node.wait == null) {
            scope.record(
                    node,
                    new Draft(
                            EventType.TIMER_SET,
                            node.path,
                            SLEEP,
                            null,
                            null,
                            Notes.write(Notes.Outcome.waiting(until, null, null))));
        }
        if (now() < until) {
            throw Signal.waitFor(List.of(Signal.Wait.timer(node.path, until)));
        }
        return scope.record(node, new Draft(EventType.STEP_DONE, node.path, SLEEP, null, null, null));
    }

    <T> T ask(Arguments question, JsonType<T> type, Duration expiry) {
        Entry asked = node.wait == null ? open(question, type, Notes.after(now(), expiry), "") : node.wait;
        Notes.Message reply = reply(asked);
        String json = reply == null ? null : reply.json();
        if (reply == null || json == null) {
            Failure failure = Failure.of(
                    StepFailedException.EXPIRED,
                    "Nobody answered by " + Instant.ofEpochMilli(until(asked)) + ".",
                    node.path);
            scope.record(
                    node,
                    new Draft(
                            EventType.STEP_FAILED,
                            node.path,
                            ASK,
                            null,
                            null,
                            Notes.write(Notes.Outcome.of(Spend.NONE, failure, null))));
            throw failure.thrownAt(node.path, null);
        }
        byte[] value = json.getBytes(UTF_8);
        T answer;
        try {
            answer = type.validate(type.decode(value));
        } catch (HarnessException e) {
            // The answer passed the schema, which cannot express every constraint.
            open(question, type, until(asked), "The last answer was not taken: " + e.getMessage());
            return ask(question, type, expiry);
        }
        scope.record(
                node,
                new Draft(
                        EventType.STEP_DONE,
                        node.path,
                        ASK,
                        null,
                        value,
                        Notes.write(Notes.Outcome.of(Spend.NONE, null, reply.by()))));
        return answer;
    }

    private Entry open(Arguments question, JsonType<?> type, long until, String message) {
        Notes.Outcome note = Notes.Outcome.waiting(
                until, null, new Notes.Request(type.schema().tree(), message, false, 0));
        return scope.record(
                node,
                new Draft(EventType.ASKED, node.path, ASK, question.json(), null, Notes.write(note)),
                entry -> new StoredRequest(
                        requestId(entry), scope.execution.run.uid(), entry.sequence(), entry.sequence(), until),
                null);
    }

    private Notes.@Nullable Message reply(Entry asked) {
        Execution execution = scope.execution;
        Notes.Message reply = execution.inbox.replyTo(asked.sequence(), 0);
        if (reply != null) {
            return reply;
        }
        if (now() < until(asked)) {
            Reason reason = Reason.of(
                    Reason.Kind.ANSWER,
                    node.path,
                    "\"" + node.path + "\" waits for an answer. See runtime.pending(...).");
            throw Signal.waitFor(List.of(new Signal.Wait(reason, asked.sequence(), until(asked))));
        }
        execution.journal.flush();
        scope.checkRunning();
        // Expiry goes through the same door as an answer, so that an answer that was accepted is never overruled.
        return scope.usingStore(() -> {
            execution.engine.post(
                    execution.run.uid(),
                    new Notes.Message(Notes.Message.Kind.EXPIRED, asked.sequence(), null, null, ""),
                    requestId(asked),
                    true);
            execution.inbox.refresh();
            return execution.inbox.replyTo(asked.sequence(), 0);
        });
    }

    private String requestId(Entry asked) {
        return Uids.requestId(scope.execution.run.uid(), asked.sequence());
    }

    private static long until(Entry wait) {
        return requireNonNull(Notes.read(wait, Notes.Outcome.class).until());
    }

    private long now() {
        return scope.execution.engine.clock.millis();
    }
}
