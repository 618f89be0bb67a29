package dev.agentharness.console;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Page;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunInfo;
import jakarta.validation.constraints.NotNull;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Lists what runs wait to be told, and takes the replies. */
record InboxRoutes(Catalog catalog) {
    /** {@code schema} is that of the answer, or of the write's result. */
    record Request(
            String id,
            PendingRequest.Kind kind,
            RunInfo run,
            String path,
            String label,
            @Nullable JsonNode arguments,
            JsonNode schema,
            String message,
            String idempotencyKey,
            Instant openedAt,
            @Nullable Instant expiresAt) {}

    record Requests(List<Request> items, @Nullable String next) {}

    record Answer(@NotNull JsonNode value) {}

    enum Outcome {
        DONE,
        NOT_DONE,
        RETRY
    }

    record Resolve(
            @NotNull Outcome outcome,

            @JsonPropertyDescription("For DONE, the write's result") @Nullable
            JsonNode value,

            @JsonPropertyDescription("For NOT_DONE, what the flow is told") @Nullable
            String reason) {}

    List<Route> routes() {
        return List.of(
                Route.of(
                        "GET /api/requests?tenant&flow&after&limit",
                        "Lists open questions and unknown outcomes, oldest run first",
                        Requests.class,
                        call -> {
                            Page<PendingRequest> page = catalog.runtime.pending(RunRoutes.filter(call));
                            return new Requests(
                                    shown(page.items(), catalog.masks()),
                                    page.next().orElse(null));
                        }),
                Route.of(
                                "POST /api/runs/{id}/requests/{request}/answer?tenant",
                                "Answers a question",
                                RunInfo.class,
                                call -> {
                                    RunHandle<?> run = catalog.run(call);
                                    catalog.runtime.answer(
                                            open(run, call.required("request")).id(),
                                            Masks.refuseMasked(
                                                    call.body(Answer.class).value()),
                                            call.caller().user());
                                    return run.info();
                                })
                        .taking(Answer.class),
                Route.of(
                                "POST /api/runs/{id}/requests/{request}/resolve?tenant",
                                "Says what became of a write",
                                RunInfo.class,
                                call -> {
                                    RunHandle<?> run = catalog.run(call);
                                    catalog.runtime.resolve(
                                            open(run, call.required("request")).id(),
                                            resolution(call.body(Resolve.class)),
                                            call.caller().user());
                                    return run.info();
                                })
                        .taking(Resolve.class));
    }

    static List<Request> shown(List<PendingRequest> pending, Masks masks) {
        return pending.stream()
                .map(each -> new Request(
                        each.id(),
                        each.kind(),
                        each.run(),
                        each.path(),
                        each.label(),
                        each.arguments().isMissingNode() ? null : masks.apply(each.arguments()),
                        each.schema().tree(),
                        each.message(),
                        each.idempotencyKey(),
                        each.openedAt(),
                        each.expiresAt().orElse(null)))
                .toList();
    }

    /** The runtime takes any tenant's request id, so the id must be shown to be this run's. */
    static PendingRequest open(RunHandle<?> run, String id) {
        return run.pending().stream()
                .filter(request -> request.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new Refusal(
                        409,
                        "REQUEST_CLOSED",
                        "This run has no such open request. It may have been decided, or have expired."));
    }

    private static Resolution resolution(Resolve given) {
        JsonNode value = given.value();
        return switch (given.outcome()) {
            case DONE -> Resolution.done(value == null || value.isNull() ? null : Masks.refuseMasked(value));
            case NOT_DONE ->
                Resolution.notDone(requireNonNullElse(given.reason(), "A person found that it was not done."));
            case RETRY -> Resolution.retry();
        };
    }
}
