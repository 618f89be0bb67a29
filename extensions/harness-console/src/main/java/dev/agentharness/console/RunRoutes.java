package dev.agentharness.console;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Bounds;
import dev.agentharness.core.Caller;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Page;
import dev.agentharness.core.Reason;
import dev.agentharness.core.Recording;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunInfo;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Spend;
import dev.agentharness.core.StateFlow;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.graph.Graph;
import dev.agentharness.graph.GraphFlow;
import dev.agentharness.graph.GraphHistory;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Starts, lists, inspects and steers runs. */
record RunRoutes(Catalog catalog) {
    record Runs(List<RunInfo> items, @Nullable String next) {}

    record NewRun(
            @NotBlank String flow,
            @NotNull JsonNode input,
            @Nullable String id) {}

    /** {@code spend} is known once the run rests; {@code events} is the length of its journal. */
    record RunDetail(
            RunInfo run,
            Reason reason,
            @Nullable Used spend,
            JsonNode caller,
            JsonNode input,
            @Nullable JsonNode output,
            long events,
            boolean graph,
            List<InboxRoutes.Request> pending) {}

    /** {@code cost} is absent if that of any call is unknown. */
    record Used(
            long turns,
            long inputTokens,
            long outputTokens,
            @Nullable BigDecimal cost) {
        static Used of(Spend spend) {
            return new Used(
                    spend.turns(),
                    spend.inputTokens(),
                    spend.outputTokens(),
                    spend.cost().orElse(null));
        }
    }

    record Resume(@Nullable Bounds bounds, @Nullable Boolean allowChangedSteps) {}

    record Fork(
            long sequence,
            @Nullable String id,

            @JsonPropertyDescription(
                    "Another input or step result; after a graph's node, the fields of the state to change")
            @Nullable
            JsonNode replacement) {}

    List<Route> routes() {
        return List.of(
                Route.of(
                        "GET /api/runs?tenant&id&flow&status&from&before&after&limit",
                        "Lists runs, newest first",
                        Runs.class,
                        call -> {
                            Page<RunInfo> page = catalog.runtime.list(filter(call));
                            return new Runs(page.items(), page.next().orElse(null));
                        }),
                Route.of(
                                "POST /api/runs?tenant",
                                "Starts a run, or finds the one with this id and input",
                                RunInfo.class,
                                call -> {
                                    NewRun wanted = call.body(NewRun.class);
                                    RunOptions options =
                                            wanted.id() == null ? RunOptions.defaults() : RunOptions.id(wanted.id());
                                    return start(
                                                    catalog.runtime,
                                                    catalog.flow(wanted.flow()),
                                                    wanted.input(),
                                                    options.caller(call.caller()))
                                            .info();
                                })
                        .taking(NewRun.class),
                Route.of(
                        "GET /api/runs/{id}?tenant",
                        "Inspects a run",
                        RunDetail.class,
                        call -> detail(catalog.run(call))),
                Route.of(
                        "POST /api/runs/{id}/pause?tenant",
                        "Stops a run before its next step",
                        RunInfo.class,
                        call -> command(call, RunHandle::pause)),
                Route.of(
                        "POST /api/runs/{id}/cancel?tenant",
                        "Ends a run for good",
                        RunInfo.class,
                        call -> command(call, RunHandle::cancel)),
                Route.of(
                                "POST /api/runs/{id}/resume?tenant",
                                "Lets a paused or failed run go on",
                                RunInfo.class,
                                this::resume)
                        .taking(Resume.class),
                Route.of(
                                "POST /api/runs/{id}/fork?tenant",
                                "Starts a new run from an event of this one",
                                RunInfo.class,
                                this::fork)
                        .taking(Fork.class),
                Route.raw(
                        "GET /api/runs/{id}/export?tenant",
                        "Gives the file that Replay.verify takes, with nothing masked",
                        Wire.JSON,
                        JsonNode.class,
                        call -> {
                            byte[] file = Recording.of(catalog.run(call));
                            return () -> Wire.send(call.exchange, 200, Wire.JSON, file);
                        }));
    }

    static RunFilter filter(Call call) {
        RunFilter filter = RunFilter.all().limit(call.limit());
        filter = call.tenantFilter().map(filter::tenant).orElse(filter);
        filter = call.text("id").map(filter::id).orElse(filter);
        filter = call.text("flow").map(filter::flow).orElse(filter);
        filter = call.text("status").map(RunRoutes::status).map(filter::status).orElse(filter);
        filter = call.time("from").map(filter::createdFrom).orElse(filter);
        filter = call.time("before").map(filter::createdBefore).orElse(filter);
        return call.text("after").map(filter::after).orElse(filter);
    }

    private static RunStatus status(String name) {
        return Stream.of(RunStatus.values())
                .filter(status -> status.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(
                        () -> Refusal.badRequest("\"status\" must be one of " + List.of(RunStatus.values()) + "."));
    }

    static <I> RunHandle<JsonNode> start(HarnessRuntime runtime, Flow<I, ?> flow, JsonNode input, RunOptions options) {
        return runtime.start(flow, flow.inputType().parse(input.toString()), options)
                .as(JsonNode.class);
    }

    private RunDetail detail(RunHandle<JsonNode> run) {
        Masks masks = catalog.masks();
        RunInfo info = run.info();
        RunResult<JsonNode> result = run.result(Duration.ZERO);
        RunEvent first = StepRoutes.event(run, 1);
        // The run may have moved on between the two looks, and the reason belongs to the second.
        return new RunDetail(
                new RunInfo(info.tenant(), info.id(), info.flow(), result.status(), info.createdAt(), info.updatedAt()),
                result.reason(),
                result.status() == RunStatus.RUNNING ? null : Used.of(result.spend()),
                first.detail().path("caller"),
                masks.apply(first.value()),
                result.status() == RunStatus.COMPLETED
                        ? masks.apply(requireNonNullElse(result.output(), JsonNodeFactory.instance.nullNode()))
                        : null,
                StepRoutes.length(run),
                catalog.flows().get(info.flow()) instanceof GraphFlow,
                InboxRoutes.shown(run.pending(), masks));
    }

    private RunInfo command(Call call, Predicate<RunHandle<?>> command) {
        RunHandle<?> run = catalog.run(call);
        if (!command.test(run)) {
            throw new Refusal(409, "RUN_OVER", "Run \"" + run.id() + "\" is already over.");
        }
        return run.info();
    }

    private RunInfo resume(Call call) throws IOException {
        Resume wanted = call.body(Resume.class);
        RunOptions options = wanted.bounds() == null
                ? RunOptions.defaults()
                : RunOptions.defaults().bounds(wanted.bounds());
        return catalog.run(call)
                .resume(Boolean.TRUE.equals(wanted.allowChangedSteps()) ? options.allowChangedSteps() : options)
                .info();
    }

    private RunInfo fork(Call call) throws IOException {
        Fork wanted = call.body(Fork.class);
        RunHandle<JsonNode> run = catalog.run(call);
        if (!call.access.allTenants()) {
            checkRoles(call.caller(), run);
        }
        String id = requireNonNullElse(wanted.id(), UUID.randomUUID().toString());
        JsonNode replacement = wanted.replacement();
        if (replacement == null || replacement.isNull()) {
            return run.fork(wanted.sequence(), id).info();
        }
        RunEvent event = StepRoutes.event(run, wanted.sequence());
        if (event.type() == EventType.SCOPE_DONE
                && event.label().equals(StateFlow.LABEL)
                && replacement instanceof ObjectNode fields) {
            catalog.graphOf(run).ifPresent(graph -> checkState(graph, run, wanted.sequence(), fields));
        }
        return run.fork(wanted.sequence(), id, Masks.refuseMasked(replacement)).info();
    }

    /** A fork keeps its run's caller and may take any input, so it would lend that caller's roles. */
    private static void checkRoles(Caller operator, RunHandle<?> run) {
        Caller original = JsonType.of(Caller.class)
                .fromTree(StepRoutes.event(run, 1).detail().path("caller"));
        if (!operator.roles().containsAll(original.roles())) {
            throw new Refusal(403, "MISSING_ROLE", "To fork this run you need its caller's roles: " + original.roles());
        }
    }

    /** A node of a graph that is called from this one has another type of state, which only its own run can check. */
    private static <S> void checkState(Graph<S> graph, RunHandle<?> run, long sequence, ObjectNode fields) {
        GraphHistory<S> history = graph.history(run);
        String path = StepRoutes.event(run, sequence).path();
        if (history.visits().stream().anyMatch(visit -> visit.path().equals(path))) {
            ObjectNode state = (ObjectNode) graph.inputType().toTree(history.stateAt(sequence));
            var unused = graph.inputType().parse(state.setAll(fields).toString());
        }
    }
}
