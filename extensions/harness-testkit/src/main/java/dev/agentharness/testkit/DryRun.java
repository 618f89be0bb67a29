package dev.agentharness.testkit;

import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.journal.Draft;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.util.List;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Replays a copy of a journal against today's code, on the heap, executing no step. */
record DryRun(RunResult<JsonNode> result, List<RunEvent> added) {
    /** A journal that ends paused or failed is resumed first. */
    static DryRun of(Flow<?, ?> flow, String tenant, String id, List<Entry> journal) {
        // Takeovers are left out, so that the copy is not paused as a crash loop.
        List<Entry> kept = journal.stream()
                .filter(entry -> entry.type() != EventType.RUN_RECOVERED)
                .toList();
        List<Entry> entries = IntStream.range(0, kept.size())
                .mapToObj(i -> Draft.of(kept.get(i)).at(i + 1L, kept.get(i).time()))
                .toList();
        EventType last = entries.get(entries.size() - 1).type();
        boolean held = last == EventType.RUN_PAUSED || last == EventType.RUN_FAILED;

        RunStore store = RunStore.inMemory();
        StoredRun run = StoredRun.created("copy", tenant, id, flow.name(), "nobody", 0);
        Commit.Release release = held
                ? new Commit.Release(RunStatus.PAUSED.name(), null, false)
                : new Commit.Release(StoredRun.RUNNING, 0L, false);
        store.commit(
                List.of(new Commit(run.uid(), run.epoch(), 0, run, entries, List.of(), List.of(), List.of(), release)));
        try (HarnessRuntime runtime =
                HarnessRuntime.builder().store(store).flows(flow).replayOnly().build()) {
            RunHandle<JsonNode> copy = runtime.handle(tenant, id);
            RunResult<JsonNode> result = (held ? copy.resume() : copy).result();
            return new DryRun(
                    result, copy.history().stream().skip(entries.size()).toList());
        }
    }
}
