package dev.agentharness.core;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.journal.Draft;
import dev.agentharness.core.json.JsonPatch;
import dev.agentharness.core.store.Entry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Works out which entries a fork inherits. */
final class Forks {
    private Forks() {}

    static List<Entry> prefix(List<Entry> journal, long sequence, @Nullable JsonNode replacement) {
        if (sequence < 1 || sequence > journal.size()) {
            throw refused("its history has events 1 to " + journal.size() + ", not " + sequence);
        }
        List<Entry> entries = new ArrayList<>(journal.subList(0, (int) sequence));
        History.of(entries).root.openWrite().ifPresent(write -> {
            throw refused("the write \"" + write.path
                    + "\" has started and has no outcome there. Choose an event before or after it");
        });
        Entry replaced = replacement == null ? null : replace(entries, replacement);
        dropUnusedAnswers(entries, replaced);
        if (replaced != null && !entries.contains(replaced)) {
            throw refused(
                    "that step follows an answer that no write has used, so the fork asks again and runs the step anew");
        }
        dropOpenQuestions(entries);
        entries.removeIf(entry -> entry.type() == EventType.RUN_COMPLETED || entry.type() == EventType.RUN_CANCELLED);
        return IntStream.range(0, entries.size())
                .mapToObj(
                        i -> Draft.of(entries.get(i)).at(i + 1L, entries.get(i).time()))
                .toList();
    }

    private static Entry replace(List<Entry> entries, JsonNode value) {
        Entry last = entries.get(entries.size() - 1);
        if (last.value() == null || last.type() == EventType.RUN_COMPLETED) {
            throw refused(
                    "event " + last.sequence() + " is " + last.type() + ", which has no input or result to replace");
        }
        Entry replaced = last.withValue(Notes.write(
                last.type() == EventType.SCOPE_DONE && last.label().equals(StateFlow.LABEL)
                        ? withState(last, value)
                        : value));
        entries.set(entries.size() - 1, replaced);
        return replaced;
    }

    /** A node stores a change to the state, beside the way that it chose, which the edit may alter. */
    private static JsonNode withState(Entry node, JsonNode state) {
        if (!state.isObject()) {
            throw refused("the replacement for a node is the state after it, or an object with the fields to change");
        }
        ObjectNode visit = (ObjectNode) node.toEvent().value();
        state.forEachEntry((name, value) -> visit.withObjectProperty(StateFlow.CHANGE)
                .withObjectProperty(JsonPatch.FIELDS)
                .set(name, JsonPatch.set(value)));
        return visit.without(StateFlow.NEXT);
    }

    /** An answer may be an approval. Until a write has used it, it and all that follows from it stay behind. */
    private static void dropUnusedAnswers(List<Entry> entries, @Nullable Entry keep) {
        Set<String> writes = entries.stream()
                .filter(entry -> entry.type() == EventType.WRITE_STARTED)
                .map(Entry::path)
                .collect(Collectors.toSet());
        for (int i = 0; i < entries.size(); i++) {
            Entry answer = entries.get(i);
            List<Entry> rest = entries.subList(i, entries.size());
            if (answer.type() == EventType.STEP_DONE
                    && answer.label().equals(Waits.ASK)
                    && !answer.equals(keep)
                    && rest.stream()
                            .noneMatch(later -> later.type() == EventType.STEP_DONE
                                    && writes.contains(later.path())
                                    && StepNode.isDoneWrite(later)
                                    && follows(later, answer))) {
                rest.removeIf(later -> follows(later, answer));
                i--;
            }
        }
    }

    /** Whether a later entry comes after an earlier one in the flow, rather than in a branch beside it. */
    private static boolean follows(Entry later, Entry earlier) {
        String[] mine = later.path().split("/", -1);
        String[] theirs = earlier.path().split("/", -1);
        int fork = Arrays.mismatch(mine, theirs);
        return !later.path().isEmpty() && (fork < 0 || fork >= mine.length || !Names.isBranch(mine[fork]));
    }

    private static void dropOpenQuestions(List<Entry> entries) {
        Set<String> settled = new HashSet<>();
        for (int i = entries.size() - 1; i >= 0; i--) {
            Entry entry = entries.get(i);
            if (entry.type() == EventType.STEP_DONE || entry.type() == EventType.STEP_FAILED) {
                settled.add(entry.path());
            } else if (entry.type() == EventType.ASKED && !settled.contains(entry.path())) {
                entries.remove(i);
            }
        }
    }

    private static HarnessException refused(String why) {
        return new HarnessException("CANNOT_FORK", "The run cannot be forked there: " + why + ".");
    }
}
