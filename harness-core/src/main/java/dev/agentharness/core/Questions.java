package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.store.Entry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The questions that were unanswered when a run was loaded. Once steps may have changed, the code may never come back to
 * one, and a person would then decide it to no effect.
 */
final class Questions {
    private final Map<String, StepNode> unanswered = new HashMap<>();

    /** Takes in a stored entry of a question. */
    void add(StepNode node, Entry entry) {
        if (entry.type() == EventType.ASKED) {
            unanswered.put(node.path, node);
        } else {
            unanswered.remove(node.path);
        }
    }

    /**
     * For a run that is about to wait. Not earlier, so that a question which the code still asks keeps its id. It goes
     * through the same door as an answer, so that one which was accepted stays with its question.
     */
    void withdrawPassedBy(Execution execution, Signal suspension) {
        List<Long> passedBy = unanswered.values().stream()
                .filter(node -> node.optional && node.result == null)
                .map(node -> requireNonNull(node.wait).sequence())
                .filter(target -> !suspension.awaits(target) && execution.inbox.replyTo(target, 0) == null)
                .toList();
        for (long target : passedBy) {
            execution.closeRequest(Notes.Message.bare(Notes.Message.Kind.WITHDRAWN, target));
            execution.inbox.refresh();
        }
    }
}
