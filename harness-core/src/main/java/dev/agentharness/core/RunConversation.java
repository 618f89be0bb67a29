package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A conversation as one run sees it. A fork reads what its source read, and appends nothing. */
record RunConversation(Scope scope, String id) implements Conversation {
    static List<Turn> read(RunStore store, String tenant, String id) {
        return store.turns(tenant, id).stream()
                .map(payload -> Notes.read(payload, Turn.class))
                .map(turn -> new Turn(
                        turn.runId(),
                        turn.input(),
                        turn.cancelled(),
                        turn.content().filter(content -> !content.isNull()),
                        turn.writes()))
                .toList();
    }

    @Override
    public List<Turn> earlier() {
        List<Turn> turns = scope.usingStore(
                () -> read(scope.execution.engine.store, scope.caller().tenant(), id));
        int position = scope.step(
                Step.of("conversation", Effect.READ_ONLY, Integer.class).label("conversation"), step -> turns.size());
        return turns.subList(0, Math.min(position, turns.size()));
    }

    @Override
    public void append(JsonNode content) {
        scope.execution.turn = content;
    }

    static Commit.Turn turnOf(Execution execution, boolean cancelled) {
        StoredRun run = execution.run;
        Turn turn = new Turn(
                run.id(),
                execution.history.started.toEvent().value(),
                cancelled,
                Optional.ofNullable(cancelled ? null : execution.turn),
                cancelled ? writes(execution) : List.of());
        return new Commit.Turn(run.tenant(), requireNonNull(run.conversation()), Notes.write(turn));
    }

    /** From the journal, since a run may be cancelled where its flow is not known. Later turns must not repeat them. */
    private static List<Written> writes(Execution execution) {
        execution.journal.flush();
        Map<String, Written> writes = new LinkedHashMap<>();
        for (Entry entry : History.entries(execution.engine.store, execution.run.uid())) {
            Written started = writes.get(entry.path());
            boolean ended = entry.type() == EventType.STEP_DONE || entry.type() == EventType.STEP_FAILED;
            if (entry.type() == EventType.WRITE_STARTED && started == null) {
                writes.put(
                        entry.path(),
                        new Written(
                                entry.label(),
                                entry.arguments() == null
                                        ? Json.object()
                                        : entry.toEvent().arguments(),
                                Optional.empty()));
            } else if (started != null && ended && StepNode.isDoneWrite(entry)) {
                writes.put(
                        entry.path(),
                        new Written(
                                started.label(),
                                started.arguments(),
                                Optional.of(
                                        entry.value() == null
                                                ? Json.object()
                                                : entry.toEvent().value())));
            } else if (ended || entry.type() == EventType.WRITE_ABANDONED) {
                writes.remove(entry.path());
            }
        }
        return List.copyOf(writes.values());
    }
}
