package dev.agentharness.console;

import dev.agentharness.core.RunHandle;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.graph.Graph;
import dev.agentharness.graph.GraphHistory;
import dev.agentharness.graph.Visit;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads a run's journal: its events, its graph, and the state and conversation at a step. */
record StepRoutes(Catalog catalog) {
    record Events(List<Event> items) {}

    /**
     * {@code earlier} is what the same step recorded before: its intent, its question or its retries. The two states are
     * there for a graph that the console knows, and the conversation for a model's turn.
     */
    record StepDetail(
            Event event,
            List<Event> earlier,
            @Nullable JsonNode stateBefore,
            @Nullable JsonNode stateAfter,
            @Nullable Dialogue conversation) {}

    /** The latest turns and calls before a turn, in its scope. {@code omitted} counts the older ones. */
    record Dialogue(@Nullable JsonNode input, int omitted, List<Event> events) {}

    private static final int MOST_SHOWN = 60;

    List<Route> routes() {
        return List.of(
                Route.of(
                        "GET /api/runs/{id}/events?tenant&after&limit",
                        "Lists stored events, with long values clipped",
                        Events.class,
                        call -> {
                            Masks masks = catalog.masks();
                            return new Events(catalog.run(call).history(call.number("after", 0), call.limit()).stream()
                                    .map(event -> Event.brief(event, masks))
                                    .toList());
                        }),
                Route.of(
                        "GET /api/runs/{id}/events/{sequence}?tenant",
                        "Gives one event whole, with the state and the conversation there",
                        StepDetail.class,
                        call -> detail(catalog.run(call), call.number("sequence", 0))),
                Route.of(
                        "GET /api/runs/{id}/graph?tenant",
                        "Gives a run's graph, with its position and the path taken",
                        JsonNode.class,
                        call -> {
                            RunHandle<?> run = catalog.run(call);
                            return catalog.graphOf(run)
                                    .orElseThrow(() ->
                                            Refusal.notFound("This run's flow is not a graph that the console knows."))
                                    .history(run)
                                    .toJson();
                        }));
    }

    static RunEvent event(RunHandle<?> run, long sequence) {
        if (sequence < 1) {
            throw Refusal.badRequest("Events are numbered from 1.");
        }
        return run.history(sequence - 1, 1).stream()
                .findFirst()
                .orElseThrow(() -> Refusal.notFound("The run has no event " + sequence + "."));
    }

    /** By halving, since a journal has no gaps and may be too long to read for this. */
    static long length(RunHandle<?> run) {
        long present = 1;
        long absent = 2;
        while (!run.history(absent - 1, 1).isEmpty()) {
            present = absent;
            absent *= 2;
        }
        while (absent - present > 1) {
            long middle = (present + absent) / 2;
            if (run.history(middle - 1, 1).isEmpty()) {
                absent = middle;
            } else {
                present = middle;
            }
        }
        return present;
    }

    private StepDetail detail(RunHandle<?> run, long sequence) {
        Masks masks = catalog.masks();
        RunEvent event = event(run, sequence);
        List<RunEvent> before = event.path().isEmpty() ? List.of() : run.history(0, Math.toIntExact(sequence - 1));
        List<JsonNode> states = catalog.graphOf(run).map(graph -> states(graph, run, event)).orElse(List.of()).stream()
                .map(masks::apply)
                .toList();
        return new StepDetail(
                Event.whole(event, masks),
                latest(before.stream()
                                .filter(other -> other.path().equals(event.path()))
                                .toList())
                        .map(other -> Event.whole(other, masks))
                        .toList(),
                states.isEmpty() ? null : states.get(0),
                states.isEmpty() ? null : states.get(1),
                event.label().equals("model") ? dialogue(event, before, masks) : null);
    }

    private static <S> List<JsonNode> states(Graph<S> graph, RunHandle<?> run, RunEvent event) {
        GraphHistory<S> history = graph.history(run);
        S after = history.stateAt(event.sequence());
        S before = history.visits().stream()
                .filter(visit -> visit.path().equals(event.path()))
                .findFirst()
                .map(Visit::input)
                .orElse(after);
        return List.of(graph.inputType().toTree(before), graph.inputType().toTree(after));
    }

    private static Dialogue dialogue(RunEvent turn, List<RunEvent> before, Masks masks) {
        String scope = turn.path().substring(0, turn.path().lastIndexOf('/') + 1);
        List<RunEvent> said = before.stream()
                .filter(event -> event.path().startsWith(scope))
                .filter(event -> event.type() == EventType.STEP_DONE || event.type() == EventType.STEP_FAILED)
                .filter(event -> event.label().startsWith("skill:")
                        || (event.label().equals("model") && event.path().indexOf('/', scope.length()) < 0))
                .toList();
        return new Dialogue(
                scope.isEmpty() ? masks.apply(before.get(0).value()) : null,
                Math.max(0, said.size() - MOST_SHOWN),
                latest(said).map(event -> Event.brief(event, masks)).toList());
    }

    private static Stream<RunEvent> latest(List<RunEvent> events) {
        return events.stream().skip(Math.max(0, events.size() - MOST_SHOWN));
    }
}
