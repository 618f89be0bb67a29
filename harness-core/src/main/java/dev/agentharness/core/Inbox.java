package dev.agentharness.core;

import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The messages that an execution has read. All are read on every claim, and a reply counts only for its own target. */
final class Inbox {
    private final RunStore store;
    private final StoredRun run;
    private final Consumer<Notes.Message.Kind> onCommand;
    private final Map<Long, List<Notes.Message>> replies = new ConcurrentHashMap<>();
    private final Map<Long, Integer> rejected = new ConcurrentHashMap<>();
    private final Set<Long> nudges = ConcurrentHashMap.newKeySet();
    private final ReentrantLock reading = new ReentrantLock();
    private volatile int seen;

    Inbox(RunStore store, StoredRun run, Consumer<Notes.Message.Kind> onCommand) {
        this.store = store;
        this.run = run;
        this.onCommand = onCommand;
    }

    int seen() {
        return seen;
    }

    void refresh() {
        reading.lock();
        try {
            int count = seen;
            for (byte[] payload : store.inbox(run.uid(), count)) {
                accept(Notes.read(payload, Notes.Message.class), ++count > run.mailRead());
            }
            seen = count;
        } finally {
            reading.unlock();
        }
    }

    private void accept(Notes.Message message, boolean unread) {
        switch (message.kind()) {
            case CANCEL, PAUSE -> {
                if (unread) {
                    onCommand.accept(message.kind());
                }
            }
            case ENDED -> nudges.add(message.target());
            default ->
                replies.computeIfAbsent(message.target(), target -> new CopyOnWriteArrayList<>())
                        .add(message);
        }
    }

    /** The first reply to that entry after those that were rejected. Looking also uses up a nudge for it. */
    Notes.@Nullable Message replyTo(long target, int rejectedReplies) {
        nudges.remove(target);
        rejected.put(target, rejectedReplies);
        return next(target);
    }

    private Notes.@Nullable Message next(long target) {
        return replies.getOrDefault(target, List.of()).stream()
                .skip(rejected.getOrDefault(target, 0))
                .findFirst()
                .orElse(null);
    }

    /** Whether a branch that raised this signal would now get further. */
    boolean ends(Signal suspension, long now) {
        return suspension.waits.stream()
                .anyMatch(wait -> wait.until() <= now || next(wait.target()) != null || nudges.contains(wait.target()));
    }

    /** Whether a message of one of these kinds has come since the run last rested. */
    static boolean hasUnread(RunStore store, StoredRun run, Notes.Message.Kind... kinds) {
        return run.mail() > run.mailRead()
                && store.inbox(run.uid(), run.mailRead()).stream()
                        .map(mail -> Notes.read(mail, Notes.Message.class).kind())
                        .anyMatch(List.of(kinds)::contains);
    }
}
