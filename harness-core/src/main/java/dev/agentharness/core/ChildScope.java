package dev.agentharness.core;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.journal.Draft;
import dev.agentharness.core.json.JsonType;
import java.util.List;

/** Runs a scope that has no recorded result, with its durable retries, and records how it ends. */
record ChildScope<T>(Scope parent, StepNode node, String label, JsonType<T> type) {
    T run(RetryPolicy retry, RunContext.Body<T> body) {
        Execution execution = parent.execution;
        while (true) {
            if (node.retryAt != 0 && node.retryAt > execution.engine.clock.millis() && !execution.engine.replayOnly) {
                throw Signal.waitFor(List.of(Signal.Wait.timer(node.path, node.retryAt)));
            }
            execution.checkActiveTime(node.path);
            parent.checkRunning();
            try {
                T value = execution.tracing.scope(
                        node.path, label, () -> new Scope(execution, node, parent.timing.limit()).execute(body::run));
                byte[] json = execution.engine.limits.encode("The result", type, value);
                T stored = type.reread(value, json);
                byte[] note = node.workedNanos < Notes.NANOS_NOTED
                        ? null
                        : Notes.write(Notes.Outcome.of(Spend.NONE, null, null).after(node.workedNanos));
                parent.record(node, new Draft(EventType.SCOPE_DONE, node.path, label, null, json, note));
                return stored;
            } catch (Signal signal) {
                throw signal;
            } catch (Throwable thrown) {
                retryOrFail(retry, thrown);
            }
        }
    }

    private void retryOrFail(RetryPolicy retry, Throwable thrown) {
        Failure failure = Failure.of(thrown, node.path);
        int attempts = node.retries + 1;
        if (failure.retryable() && attempts < retry.maxAttempts()) {
            long until = Notes.after(parent.execution.engine.clock.millis(), retry.delayAfter(attempts));
            record(EventType.RETRY_SCHEDULED, Notes.Outcome.waiting(until, failure, null));
            return;
        }
        Failure last = attempts > 1 ? failure.withRetriesSpent() : failure;
        record(EventType.SCOPE_FAILED, Notes.Outcome.of(Spend.NONE, last, null));
        throw last.thrownAt(node.path, thrown);
    }

    private void record(EventType kind, Notes.Outcome note) {
        parent.execution.history.figures.add(kind, node.path, label, note);
        parent.record(node, new Draft(kind, node.path, label, null, null, Notes.write(note.after(node.workedNanos))));
    }
}
