package dev.agentharness.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.error.StoreException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.Hashes;
import dev.agentharness.core.store.StoredLetter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A scope's messages. Waiting for one is an open request, and it arrives in the inbox as an answer does. */
record ScopeMailbox(Scope scope) implements Mailbox {
    static final String AWAITS_REPLY = "REPLY";
    static final String RECEIVE = "receive";

    /** The label of a request whose reply means that a write was done. */
    static final String WRITING_REQUEST = "request to write";

    private static final String REQUEST = "request";

    private static final JsonType<Letter> LETTER = JsonType.of(Letter.class);

    /** What a replay must match. */
    private record Sent(Address to, @Nullable Object message) {}

    @Override
    public <M> void send(String name, Address to, JsonType<M> type, M message) {
        byte[] payload = letter(type, message, null);
        write(
                Step.of(name, Effect.IDEMPOTENT, Boolean.class).label("send").arguments(new Sent(to, message)),
                key -> post().send(new StoredLetter(key, box(to), to.role(), uid(), false, payload, null)));
    }

    @Override
    public <M, R> R request(
            String name, Address to, JsonType<M> type, M message, JsonType<R> reply, Effect effect, Duration timeout) {
        letter(type, message, null);
        Arguments sent = Arguments.of(new Sent(to, message), scope.execution.engine.limits);
        String label = effect == Effect.READ_ONLY ? REQUEST : WRITING_REQUEST;
        return scope.visit(name, label, sent, node -> {
            if (scope.isSettled(node, label)) {
                return scope.replay(node, reply);
            }
            Waits waits = new Waits(scope, node, label);

            Entry asked = waits.opened(sent, reply.schema().tree(), timeout, "");
            String id = waits.requestId(asked);
            byte[] payload = letter(type, message, id);
            if (!waits.isAnswered(asked)) {
                waits.afterCommit(
                        () -> post().send(new StoredLetter(id, box(to), to.role(), uid(), true, payload, null)));
            }
            Notes.Message answer = awaitReply(waits, asked, to, effect);
            if (answer.json() == null) {
                throw waits.fail(Objects.requireNonNullElseGet(
                        answer.failure(),
                        () -> wasTaken(id)
                                ? Failure.of(
                                        NO_REPLY,
                                        "A member of \"" + to.role()
                                                + "\" took the request, and did not reply in time.",
                                        node.path)
                                : Failure.of(
                                        UNCLAIMED,
                                        "No member of \"" + to.role() + "\" took the request in time.",
                                        node.path)));
            }
            R value;
            try {
                value = reply.validate(reply.decode(answer.json().getBytes(UTF_8)));
            } catch (HarnessException e) {
                throw waits.fail(Failure.of(
                                StepFailedException.RESULT_NOT_STORED,
                                "The request was carried out, but its reply does not fit: " + e.getMessage(),
                                node.path)
                        .forGood());
            }
            waits.done(answer);
            return value;
        });
    }

    private Notes.Message awaitReply(Waits waits, Entry asked, Address to, Effect effect) {
        String id = waits.requestId(asked);
        String path = waits.node().path;
        if (!waits.isAnswered(asked) && waits.isDue(asked)) {
            waits.afterCommit(() -> scope.execution.engine.store.letters().withdrawLetter(id));
            if (effect != Effect.READ_ONLY && wasTaken(id) && !waits.isAnswered(asked)) {
                throw Signal.waitFor(List.of(new Signal.Wait(
                        new Reason(
                                Reason.Kind.MESSAGE,
                                AWAITS_REPLY,
                                path,
                                "A member of \"" + to.role() + "\" took the request \"" + path
                                        + "\" and is late with its reply. Resume that member, or give the reply with runtime.answer(\""
                                        + id + "\", ...)."),
                        asked.sequence(),
                        Notes.NEVER)));
            }
        }
        return waits.reply(
                asked,
                new Reason(
                        Reason.Kind.MESSAGE,
                        AWAITS_REPLY,
                        path,
                        "\"" + path + "\" waits for a reply from \"" + to.role() + "\"."));
    }

    private boolean wasTaken(String id) {
        return scope.usingStore(() -> scope.execution
                .engine
                .store
                .letters()
                .letter(id)
                .filter(StoredLetter::wasTaken)
                .isPresent());
    }

    @Override
    public Optional<Letter> receive(String name, Address at, Duration timeout) {
        String flow = scope.execution.run.flow();
        if (!flow.equals(at.role())) {
            throw new HarnessException(
                    "NOT_A_MEMBER",
                    "Messages to \"" + at.role() + "\" go to runs of the flow with that name, and this is a run of \""
                            + flow + "\".");
        }
        Arguments expected = Arguments.of(at, scope.execution.engine.limits);
        return Optional.ofNullable(scope.visit(name, RECEIVE, expected, node -> {
            if (!scope.isSettled(node, RECEIVE)) {
                Listeners listeners = scope.execution.history.listeners;
                Waits waits = new Waits(scope, node, RECEIVE);
                if (listeners.isListening(node)) {
                    awaitLetter(waits, requireNonNull(node.wait), at);
                } else {
                    listeners
                            .take(node, expected)
                            .ifPresentOrElse(
                                    unread -> waits.done(expected, unread),
                                    () -> awaitLetter(waits, waits.listen(expected, timeout, box(at)), at));
                }
            }
            return scope.replay(node, LETTER);
        }));
    }

    private void awaitLetter(Waits waits, Entry asked, Address at) {
        if (!waits.isAnswered(asked)) {
            waits.afterCommit(() -> post().deliver(box(at)));
        }
        String path = waits.node().path;
        waits.done(waits.reply(
                asked,
                Reason.of(
                        Reason.Kind.MESSAGE,
                        path,
                        "\"" + path + "\" waits for a message of the type \"" + at.type() + "\".")));
    }

    @Override
    public <R> void reply(String name, Letter letter, JsonType<R> type, R reply) {
        String json = new String(scope.execution.engine.limits.encode("The reply", type, reply), UTF_8);
        answer(name, letter, json, null);
    }

    @Override
    public void refuse(String name, Letter letter, String code, String message) {
        answer(name, letter, null, Failure.of(code, message, ""));
    }

    private void answer(String name, Letter letter, @Nullable String json, @Nullable Failure failure) {
        String id = letter.replyTo()
                .orElseThrow(() -> new HarnessException(
                        "NO_REPLY_WANTED", "Run \"" + letter.from() + "\" sent a message, not a request."));
        write(Step.of(name, Effect.IDEMPOTENT, Boolean.class).label("reply"), key -> {
            // A fork of the member has a copy of the letter, but did not take it.
            if (scope.execution
                    .engine
                    .store
                    .letters()
                    .letter(id)
                    .filter(stored -> uid().equals(stored.taker()))
                    .isPresent()) {
                post().answer(id, json, failure, scope.runId());
            }
        });
    }

    /** A failing store ends ownership, rather than leaving an outcome for a person to resolve. */
    private void write(Step<Boolean> step, Consumer<String> withKey) {
        scope.step(step, attempt -> {
            try {
                withKey.accept(attempt.idempotencyKey());
                return true;
            } catch (StoreException e) {
                scope.execution.journal.lose(e);
                throw e;
            }
        });
    }

    private <M> byte[] letter(JsonType<M> type, M message, @Nullable String replyTo) {
        return scope.execution.engine.limits.encode(
                "The message",
                LETTER,
                new Letter(
                        scope.runId(),
                        scope.caller(),
                        type.toTree(type.validate(requireNonNull(message, "message"))),
                        Optional.ofNullable(replyTo)));
    }

    private String box(Address address) {
        return Hashes.of(scope.execution.run.tenant() + "\n" + address.role() + "\n" + address.type());
    }

    private String uid() {
        return scope.execution.run.uid();
    }

    private PostOffice post() {
        return new PostOffice(scope.execution.engine);
    }
}
