package dev.agentharness.core;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.Snapshot;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** A scope's snapshots. Each names the step after which it was taken. */
record ScopeCheckpoints(Scope scope) implements Checkpoints {
    @Override
    public void flush() {
        scope.checkUsable();
        scope.timing.disarm();
        scope.execution.journal.flush();
        scope.timing.arm();
        scope.checkRunning();
    }

    @Override
    public Limits limits() {
        return scope.execution.engine.limits;
    }

    @Override
    public long bytesIn(String name) {
        StepNode child = scope.node.find(Names.segment(name));
        return child == null ? 0 : child.bytes;
    }

    @Override
    public <T> T within(Duration limit, Callable<T> code) throws Exception {
        scope.checkUsable();
        return scope.timing.within(limit, code);
    }

    @Override
    public <T> T untimed(Callable<T> code) throws Exception {
        scope.checkUsable();
        return scope.timing.untimed(code);
    }

    @Override
    public Duration workedIn(String name) {
        StepNode child = scope.node.find(Names.segment(name));
        return Duration.ofNanos(child == null ? 0 : child.workedNanos);
    }

    @Override
    public void worked(Duration total) {
        scope.node.workedNanos = Math.max(scope.node.workedNanos, total.toNanos());
    }

    @Override
    public void save(JsonNode snapshot) {
        scope.checkUsable();
        StepNode latest = scope.latest();
        if (latest != null) {
            byte[] data = Notes.write(Json.object().put("after", latest.name).set("state", snapshot));
            scope.execution.snapshots.put(scope.path(), data);
            scope.execution.journal.snapshot(new Snapshot(scope.path(), data));
        }
    }

    @Override
    public <T> Optional<T> restore(Function<JsonNode, Optional<T>> reader) {
        scope.checkUsable();
        byte[] data = scope.execution.snapshots.get(scope.path());
        if (data == null) {
            return Optional.empty();
        }
        try {
            JsonNode saved = Json.mapper().readTree(data);
            StepNode after = scope.node.find(saved.path("after").asString());
            if (after == null || after.result == null) {
                return Optional.empty();
            }
            Optional<T> state = reader.apply(saved.path("state"));
            state.ifPresent(accepted -> scope.skipPast(after));
            return state;
        } catch (JacksonException | HarnessException unreadable) {
            // It is only a cache, and the journal has everything.
            return Optional.empty();
        }
    }

    @Override
    public Error changedCode(String explanation) {
        throw scope.changedCode(scope.path(), explanation);
    }
}
