package dev.agentharness.core;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.Entry;
import dev.agentharness.core.store.RunQuery;
import dev.agentharness.core.store.StoredRequest;
import dev.agentharness.core.store.StoredRun;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lists what runs wait to be told, and takes the replies. */
record Requests(Engine engine, Dispatcher dispatcher) {
    private record Open(StoredRequest stored, PendingRequest shown) {}

    Page<PendingRequest> pending(RunFilter filter) {
        String[] cursor = (filter.cursor == null ? "-0" : filter.cursor + "-0").split("-", -1);
        RunQuery query = filter.query();
        List<StoredRequest> page = engine.store.requests(query, cursor[0], Long.parseLong(cursor[1]));
        Optional<String> next =
                page.stream().skip(query.limit() - 1L).findFirst().map(last -> last.uid() + "-" + last.sequence());
        return new Page<>(
                page.stream().flatMap(request -> describe(request).stream()).toList(), next);
    }

    private Optional<PendingRequest> describe(StoredRequest request) {
        StoredRun run = engine.store.get(request.uid()).orElse(null);
        List<Entry> found = engine.store.entries(request.uid(), request.sequence() - 1, 1);
        if (run == null || found.isEmpty() || engine.clock.millis() >= request.expiresAt()) {
            return Optional.empty();
        }
        Entry entry = found.get(0);
        Notes.Request note =
                requireNonNull(Notes.read(entry, Notes.Outcome.class).request());
        return Optional.of(new PendingRequest(
                request.id(),
                entry.type() == EventType.ASKED ? PendingRequest.Kind.QUESTION : PendingRequest.Kind.UNKNOWN_OUTCOME,
                RunInfo.of(run),
                entry.path(),
                entry.label(),
                entry.toEvent().arguments(),
                JsonSchema.of(note.schema()),
                note.message(),
                Uids.idempotencyKey(run.uid(), entry.path()),
                Instant.ofEpochMilli(entry.time()),
                request.expiresAt() == Notes.NEVER
                        ? Optional.empty()
                        : Optional.of(Instant.ofEpochMilli(request.expiresAt()))));
    }

    void answer(String id, Object answer, String by) {
        Open request = open(id, PendingRequest.Kind.QUESTION, "resolve");
        reply(request, Notes.Message.Kind.VALUE, json(requireNonNull(answer, "answer"), request), null, by);
    }

    void resolve(String id, Resolution resolution, String by) {
        Open request = open(id, PendingRequest.Kind.UNKNOWN_OUTCOME, "answer");
        if (resolution instanceof Resolution.Done done) {
            reply(
                    request,
                    Notes.Message.Kind.VALUE,
                    done.value() == null ? "null" : json(done.value(), request),
                    null,
                    by);
        } else if (resolution instanceof Resolution.NotDone notDone) {
            reply(
                    request,
                    Notes.Message.Kind.FAILED,
                    null,
                    Failure.of(
                            StepFailedException.NOT_DONE,
                            notDone.reason(),
                            request.shown().path()),
                    by);
        } else if (resolution instanceof Resolution.Retry) {
            reply(request, Notes.Message.Kind.RETRY, null, null, by);
        } else {
            throw new IllegalArgumentException(
                    "Resolve a write as done, not done or to be retried. It is already unknown.");
        }
    }

    private Open open(String id, PendingRequest.Kind kind, String otherVerb) {
        Open request = Optional.of(id)
                .filter(candidate -> candidate.matches("[0-9a-f]{32}"))
                .flatMap(engine.store::request)
                .flatMap(stored -> describe(stored).map(shown -> new Open(stored, shown)))
                .orElseThrow(() -> closed(id));
        if (request.shown().kind() != kind) {
            throw new IllegalArgumentException("Request " + id + " is of the kind "
                    + request.shown().kind() + ": use runtime." + otherVerb + "(...).");
        }
        return request;
    }

    private String json(Object value, Open request) {
        JsonSchema schema = request.shown().schema();
        engine.limits.encode(
                "The reply", JsonType.undeclared(), JsonType.of(Object.class).validate(value));
        return Json.conforming(value, schema).toString();
    }

    private void reply(
            Open request, Notes.Message.Kind kind, @Nullable String json, @Nullable Failure failure, String by) {
        StoredRequest stored = request.stored();
        if (!engine.post(
                stored.uid(),
                new Notes.Message(kind, stored.target(), json, failure, requireNonNull(by, "by")),
                stored.id(),
                true)) {
            throw closed(stored.id());
        }
        dispatcher.mailPosted(stored.uid());
    }

    private static HarnessException closed(String id) {
        return new HarnessException(
                "REQUEST_CLOSED",
                "Request " + Names.label(id)
                        + " is not open: it was already decided, has expired, belongs to a run that is over, or never existed.");
    }
}
