package dev.agentharness.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.agentharness.core.store.LetterStore;
import dev.agentharness.core.store.Mail;
import dev.agentharness.core.store.StoredLetter;
import dev.agentharness.core.store.StoredRequest;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Moves letters into inboxes. A sender and a receiver each deliver after their own commit, so one of them sees both. */
record PostOffice(Engine engine) {
    void send(StoredLetter letter) {
        engine.store.letters().addLetter(letter);
        deliver(letter.box());
    }

    void deliver(String box) {
        LetterStore letters = engine.store.letters();
        Set<String> passedBy = new HashSet<>();
        while (true) {
            long now = engine.clock.millis();
            StoredRequest listener = letters.firstListener(box, passedBy).orElse(null);
            StoredLetter letter =
                    listener == null ? null : letters.firstLetter(box).orElse(null);
            if (listener == null || letter == null) {
                return;
            }
            Notes.Message message = new Notes.Message(
                    Notes.Message.Kind.VALUE,
                    listener.target(),
                    new String(requireNonNull(letter.payload()), UTF_8),
                    null,
                    "");
            if (letter.awaitsReply() && isCalledOff(letter)) {
                letters.withdrawLetter(letter.id());
            } else if (wasTold(listener.uid(), Notes.Message.Kind.CANCEL, Notes.Message.Kind.PAUSE)) {
                passedBy.add(listener.uid());
            } else if (letters.deliver(
                    letter.id(), new Mail(listener.uid(), Notes.write(message), now, listener.id(), true))) {
                engine.mailPosted.accept(listener.uid());
            }
        }
    }

    /** Replies to a request, unless it has been closed. */
    void answer(String id, @Nullable String json, @Nullable Failure failure, String by) {
        engine.store.request(id).ifPresent(request -> {
            Notes.Message.Kind kind = failure == null ? Notes.Message.Kind.VALUE : Notes.Message.Kind.FAILED;
            if (engine.post(request.uid(), new Notes.Message(kind, request.target(), json, failure, by), id, true)) {
                engine.mailPosted.accept(request.uid());
            }
        });
    }

    private boolean isCalledOff(StoredLetter request) {
        return wasTold(request.sender(), Notes.Message.Kind.CANCEL)
                || engine.store.request(request.id()).isEmpty();
    }

    /** A command counts from when it is in the run's inbox, since an owner may not have acted on it yet. */
    private boolean wasTold(String uid, Notes.Message.Kind... commands) {
        return engine.store.get(uid).stream().anyMatch(run -> Inbox.hasUnread(engine.store, run, commands));
    }
}
