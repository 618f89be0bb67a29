package dev.agentharness.core;

import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The messages that an execution has read. All are read on every claim, and a reply counts only for its own target. */
final class Inbox {
    private final RunStore store;
    private final StoredRun run;
    private final Consumer<Notes.Message.Kind> onCommand;
    private final Map<Long, Notes.Message> replies = new ConcurrentHashMap<>();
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
            default -> replies.putIfAbsent(message.target(), message);
        }
    }

    /** The first reply to that entry. Looking also uses up a nudge for it. */
    Notes.@Nullable Message replyTo(Entry target) {
        nudges.remove(target.sequence());
        return replies.get(target.sequence());
    }

    /** Whether a branch that raised this signal would now get further. */
    boolean ends(Signal suspension, long now) {
        return suspension.waits.stream()
                .anyMatch(wait ->
                        wait.until() <= now || replies.containsKey(wait.target()) || nudges.contains(wait.target()));
    }
}
