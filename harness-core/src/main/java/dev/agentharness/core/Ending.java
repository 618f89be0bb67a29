package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.event.EventType;
import dev.agentharness.core.journal.Draft;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.json.Lazy;
import dev.agentharness.core.stats.Figure;
import dev.agentharness.core.store.Commit;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.core.store.StoredRun;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an execution leaves its run.
 *
 * @param dueAt when the run may be claimed again; null if it needs an operator or is over
 * @param cause the exception that failed it, for the caller in this process
 */
record Ending(
        EventType type,
        Notes.Rest note,
        @Nullable Long dueAt,
        @Nullable Output output,
        @Nullable Throwable cause) {
    private static final Reason FINISHED = Reason.of(Reason.Kind.FINISHED, "", "");

    static Ending completed(Output output, Spend spend) {
        return new Ending(EventType.RUN_COMPLETED, new Notes.Rest(FINISHED, spend), null, output, null);
    }

    static Ending failed(Throwable thrown, Spend spend) {
        Failure failure = Failure.of(thrown, "");
        String message = failure.origin().isEmpty()
                ? failure.message()
                : failure.thrownAt("", null).getMessage();
        Reason reason = new Reason(Reason.Kind.FAILURE, failure.code(), failure.origin(), message);
        return new Ending(
                EventType.RUN_FAILED, new Notes.Rest(reason, spend, null, failure, null, null), null, null, thrown);
    }

    static Ending waiting(Signal suspension, Spend spend) {
        Notes.Rest note = new Notes.Rest(
                suspension.mostUrgent(), spend, suspension.earliestTimer(), null, null, suspension.replies());
        return new Ending(EventType.RUN_WAITING, note, suspension.earliest(), null, null);
    }

    static Ending resumed(Notes.Resume resume, Spend spend, long now) {
        return new Ending(
                EventType.RUN_RESUMED,
                new Notes.Rest(Stop.release().reason(), spend, null, null, resume, null),
                now,
                null,
                null);
    }

    static Ending stopped(Stop stop, StepNode root, Spend spend, long now) {
        Reason reason = stop.reason();
        return switch (stop.cause()) {
            case RELEASE, LOST -> new Ending(EventType.RUN_QUEUED, new Notes.Rest(reason, spend), now, null, null);
            case PAUSE -> new Ending(EventType.RUN_PAUSED, new Notes.Rest(reason, spend), null, null, null);
            case CANCEL -> {
                Reason told = root.openWrite()
                        .map(write -> Reason.of(
                                reason.kind(),
                                write.path,
                                reason.message() + " It is not known whether the write \"" + write.path
                                        + "\" happened."))
                        .orElse(reason);
                yield new Ending(EventType.RUN_CANCELLED, new Notes.Rest(told, spend), null, null, null);
            }
        };
    }

    /** For a caller who stops waiting before the run rests. */
    static Ending inProgress() {
        return new Ending(
                EventType.RUN_QUEUED,
                new Notes.Rest(Reason.of(Reason.Kind.IN_PROGRESS, "", "It has not finished yet."), Spend.NONE),
                null,
                null,
                null);
    }

    static Ending stored(RunStore store, Entry entry, StoredRun run) {
        Output output = entry.type() == EventType.RUN_COMPLETED ? Output.stored(store, run.uid(), entry) : null;
        return new Ending(entry.type(), Notes.read(entry, Notes.Rest.class), run.dueAt(), output, null);
    }

    RunStatus status() {
        return switch (type) {
            case RUN_COMPLETED -> RunStatus.COMPLETED;
            case RUN_CANCELLED -> RunStatus.CANCELLED;
            case RUN_FAILED -> RunStatus.FAILED;
            case RUN_PAUSED -> RunStatus.PAUSED;
            case RUN_WAITING -> RunStatus.WAITING;
            default -> RunStatus.RUNNING;
        };
    }

    Draft draft() {
        return new Draft(type, "", "", null, output == null ? null : output.json(), Notes.write(note));
    }

    boolean isFinal() {
        return type == EventType.RUN_COMPLETED || type == EventType.RUN_CANCELLED;
    }

    Commit.Release release(Commit.@Nullable Turn turn, List<Figure> figures) {
        return new Commit.Release(status().name(), dueAt, isFinal(), turn, figures);
    }

    <O> RunResult<O> result(String id, JsonType<O> outputType) {
        return new RunResult<>(
                id, status(), note, new Lazy<>(() -> requireNonNull(output).as(outputType)), cause);
    }
}
