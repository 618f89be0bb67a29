package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.Entry;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A run's unfinished receives. Once steps may have changed, the code may never come back to one. So each execution
 * closes those, and a letter that one of them already has goes to the run's next receive at the same address.
 */
final class Listeners {
    /** A letter in the inbox, and the entry of the receive that it was delivered to. */
    record Unread(Entry asked, Notes.Message letter) {}

    private final Map<String, StepNode> unfinished = new LinkedHashMap<>();

    /** The paths of those whose letter another receive has taken. */
    private final Set<String> emptied = new HashSet<>();

    private final Set<Long> closed = new HashSet<>();
    private final Map<String, Unread> unread = new LinkedHashMap<>();

    /** Takes in a stored entry of a receive. */
    void add(StepNode node, Entry entry, Notes.@Nullable Outcome note) {
        unfinished.remove(node.path);
        emptied.remove(node.path);
        if (entry.type() == EventType.ASKED) {
            unfinished.put(node.path, node);
        } else if (note != null && note.deliveredTo() != null) {
            emptied.add(note.deliveredTo());
        }
    }

    /** Before the flow's code runs. It goes through the same door as a letter, so that none can slip in afterwards. */
    synchronized void closeOptional(Execution execution) {
        List<Entry> optional = unfinished.values().stream()
                .filter(node -> node.optional)
                .map(node -> requireNonNull(node.wait))
                .toList();

        for (Entry asked : optional) {
            long target = asked.sequence();
            execution.closeRequest(Notes.Message.bare(Notes.Message.Kind.EXPIRED, target));
            execution.inbox.refresh();
            closed.add(target);
            Notes.Message reply = execution.inbox.replyTo(target, 0);
            if (reply != null && reply.json() != null && !emptied.contains(asked.path())) {
                unread.put(asked.path(), new Unread(asked, reply));
            }
        }
    }

    synchronized boolean isListening(StepNode receive) {
        return receive.wait != null && !closed.contains(receive.wait.sequence());
    }

    /** The receive's own letter if it has one, since that could not be found once the receive has finished. */
    synchronized Optional<Unread> take(StepNode receive, Arguments address) {
        Optional<Unread> found = unread.values().stream()
                .filter(each -> address.match(each.asked().arguments()))
                .min(Comparator.comparing(each -> !each.asked().path().equals(receive.path)));
        found.ifPresent(each -> unread.remove(each.asked().path()));
        return found;
    }
}
