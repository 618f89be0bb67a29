package dev.agentharness.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.journal.Draft;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.StoredRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The steps that wait for the outside: a question, a message and a timer. None has a recorded result yet. */
record Waits(Scope scope, StepNode node, String label) {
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
                            label,
                            null,
                            null,
                            Notes.write(Notes.Outcome.waiting(until, null, null))));
        }
        if (now() < until) {
            throw Signal.waitFor(List.of(Signal.Wait.timer(node.path, until)));
        }
        return scope.record(node, new Draft(EventType.STEP_DONE, node.path, label, null, null, null));
    }

    <T> T ask(Arguments question, JsonType<T> type, Duration expiry) {
        Entry asked =
                node.wait != null ? node.wait : opened(question, type.schema().tree(), expiry, null);
        return answerTo(asked, question, type);
    }

    private <T> T answerTo(Entry asked, Arguments question, JsonType<T> type) {
        Notes.Message reply = reply(
                asked,
                Reason.of(
                        Reason.Kind.ANSWER,
                        node.path,
                        "\"" + node.path + "\" waits for an answer. See runtime.pending(...)."));
        if (reply.kind() == Notes.Message.Kind.WITHDRAWN) {
            return askAgain(question, type, asked, "");
        }
        if (reply.json() == null) {
            throw fail(Failure.of(
                    StepFailedException.EXPIRED,
                    "Nobody answered by " + Instant.ofEpochMilli(until(asked)) + ".",
                    node.path));
        }
        T answer;
        try {
            answer = type.validate(type.decode(reply.json().getBytes(UTF_8)));
        } catch (HarnessException e) {
            // The answer passed the schema, which cannot express every constraint.
            return askAgain(question, type, asked, "The last answer was not taken: " + e.getMessage());
        }
        done(reply);
        return answer;
    }

    /** Under a new id, with the same deadline. */
    private <T> T askAgain(Arguments question, JsonType<T> type, Entry earlier, String why) {
        Entry again = open(question, new Notes.Request(type.schema().tree(), why, false, 0), until(earlier), null);
        return answerTo(again, question, type);
    }

    /**
     * The entry that opened this step's request, which is recorded now if there is none.
     *
     * @param box null if it is for a person
     */
    Entry opened(Arguments question, JsonNode schema, Duration wait, @Nullable String box) {
        long until = Notes.after(now(), wait);
        return node.wait != null ? node.wait : open(question, new Notes.Request(schema, "", false, 0), until, box);
    }

    /** Opens a receive. One that was closed keeps its deadline. */
    Entry listen(Arguments address, Duration wait, String box) {
        long until = node.wait == null ? Notes.after(now(), wait) : until(node.wait);
        return open(address, new Notes.Request(Json.object(), "", false, 0), until, box);
    }

    private Entry open(Arguments question, Notes.Request request, long until, @Nullable String box) {
        // A message is welcome until the run itself gives up on it.
        long closesAt = box == null ? until : Notes.NEVER;
        return scope.record(
                node,
                new Draft(
                        EventType.ASKED,
                        node.path,
                        label,
                        question.json(),
                        null,
                        Notes.write(Notes.Outcome.waiting(until, null, request))),
                entry -> new StoredRequest(
                        requestId(entry),
                        scope.execution.run.uid(),
                        entry.sequence(),
                        entry.sequence(),
                        closesAt,
                        box,
                        entry.time()),
                null);
    }

    boolean isAnswered(Entry asked) {
        return scope.execution.inbox.replyTo(asked.sequence(), 0) != null;
    }

    boolean isDue(Entry asked) {
        return now() >= until(asked);
    }

    /** Waits for the reply, which has no JSON if the request failed or expired. */
    Notes.Message reply(Entry asked, Reason waiting) {
        if (!isAnswered(asked) && !isDue(asked)) {
            throw Signal.waitFor(List.of(new Signal.Wait(waiting, asked.sequence(), until(asked))));
        }
        Notes.Message expired = Notes.Message.bare(Notes.Message.Kind.EXPIRED, asked.sequence());
        if (!isAnswered(asked)) {
            // Expiry goes through the same door as an answer, so that an answer that was accepted is never overruled.
            afterCommit(() -> scope.execution.closeRequest(expired));
        }
        return requireNonNullElse(scope.execution.inbox.replyTo(asked.sequence(), 0), expired);
    }

    /** Does something to the store once the request is in it, and then reads the inbox. */
    void afterCommit(Runnable work) {
        scope.execution.journal.flush();
        scope.checkRunning();
        scope.usingStore(() -> {
            work.run();
            scope.execution.inbox.refresh();
            return true;
        });
    }

    void done(Notes.Message reply) {
        done(null, reply, Notes.Outcome.of(Spend.NONE, null, reply.by()));
    }

    void done(Arguments address, Listeners.Unread unread) {
        done(
                address.json(),
                unread.letter(),
                Notes.Outcome.takenFrom(unread.asked().path()));
    }

    private void done(byte @Nullable [] arguments, Notes.Message reply, Notes.Outcome note) {
        byte[] value = requireNonNullElse(reply.json(), "null").getBytes(UTF_8);
        scope.record(node, new Draft(EventType.STEP_DONE, node.path, label, arguments, value, Notes.write(note)));
    }

    StepFailedException fail(Failure failure) {
        Failure here = failure.at(node.path);
        scope.record(
                node,
                new Draft(
                        EventType.STEP_FAILED,
                        node.path,
                        label,
                        null,
                        null,
                        Notes.write(Notes.Outcome.of(Spend.NONE, here, null))));
        return here.thrownAt(node.path, null);
    }

    String requestId(Entry asked) {
        return Uids.requestId(scope.execution.run.uid(), asked.sequence());
    }

    private static long until(Entry wait) {
        return requireNonNull(Notes.read(wait, Notes.Outcome.class).until());
    }

    private long now() {
        return scope.execution.engine.clock.millis();
    }
}
