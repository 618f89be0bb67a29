package dev.agentharness.testkit;

import dev.agentharness.core.Flow;
import dev.agentharness.core.Recording;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.Entry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * Turns a real run into an offline test. {@link #export} writes its journal to one JSON file, and {@link #verify} runs
 * today's code with every model reply, skill result and answer served from that file.
 */
public final class Replay {

    private static final Set<EventType> ENDINGS =
            Set.of(EventType.RUN_COMPLETED, EventType.RUN_FAILED, EventType.RUN_CANCELLED, EventType.RUN_PAUSED);

    private Replay() {}

    /** The file holds the run's input, replies and results in the clear, whatever codec the store has. */
    public static void export(RunHandle<?> run, Path file) {
        try {
            Files.write(file, Recording.of(run));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Runs the flow against a recording. Nodes and called flows execute again; steps do not.
     *
     * @throws AssertionError naming the first divergence: another step, other arguments, or another result of a node, a
     *     called flow or the run
     */
    public static void verify(Path file, Flow<?, ?> flow) {
        JsonNode root = read(file);
        if (!root.path("flow").asString().equals(flow.name())) {
            throw new AssertionError(
                    file + " is a run of \"" + root.path("flow").asString() + "\", not of \"" + flow.name() + "\".");
        }
        List<Entry> recorded = entries(file, root);
        Entry last = recorded.get(recorded.size() - 1);
        List<Entry> served = recorded.subList(0, recorded.size() - (ENDINGS.contains(last.type()) ? 1 : 0)).stream()
                .map(Replay::withoutScopeResult)
                .toList();
        DryRun replayed =
                DryRun.of(flow, root.path("tenant").asString(), root.path("id").asString(), served);

        Map<String, Entry> scopes = new HashMap<>();
        recorded.stream()
                .filter(entry -> entry.type() == EventType.SCOPE_DONE)
                .forEach(entry -> scopes.put(entry.path(), entry));
        for (RunEvent event : replayed.added()) {
            Entry before = scopes.get(event.path());
            if (before != null && event.type() == EventType.SCOPE_DONE) {
                expectSame("\"" + event.path() + "\"", before.toEvent().value(), event.value());
            } else if (before != null
                    && (event.type() == EventType.SCOPE_FAILED || event.type() == EventType.RETRY_SCHEDULED)) {
                throw diverged("\"" + event.path() + "\" succeeded, but now fails: "
                        + event.detail().at("/failure/message").asString());
            }
        }
        checkEnding(last, replayed.result());
    }

    /** An abandoned entry keeps the scope's place in the order of steps, and lets it run again. */
    private static Entry withoutScopeResult(Entry entry) {
        return entry.type() == EventType.SCOPE_DONE
                ? new Entry(
                        entry.sequence(),
                        EventType.WRITE_ABANDONED,
                        entry.path(),
                        entry.label(),
                        entry.time(),
                        null,
                        null,
                        null)
                : entry;
    }

    private static void checkEnding(Entry last, RunResult<JsonNode> result) {
        boolean fits = switch (last.type()) {
            case RUN_COMPLETED -> result.status() == RunStatus.COMPLETED;
            case RUN_FAILED ->
                result.status() == RunStatus.FAILED
                        && result.reason()
                                .code()
                                .equals(last.toEvent()
                                        .detail()
                                        .at("/reason/code")
                                        .asString());
            // The record stops in mid-run, so reaching its end is all that can be asked.
            case RUN_WAITING -> result.status() == RunStatus.WAITING;
            default -> result.status() == RunStatus.WAITING || result.status() == RunStatus.COMPLETED;
        };
        if (!fits) {
            throw diverged(
                    (result.status() == RunStatus.COMPLETED
                                    ? "the run now completes."
                                    : result.reason().message()) + " The record ends with " + last.type() + ".");
        }
        if (last.type() == EventType.RUN_COMPLETED) {
            expectSame("the run", last.toEvent().value(), result.output());
        }
    }

    private static void expectSame(String what, JsonNode recorded, JsonNode now) {
        if (!recorded.equals(now)) {
            throw diverged(what + " gave " + recorded + ", but now gives " + now);
        }
    }

    private static AssertionError diverged(String how) {
        return new AssertionError("The replay diverges: " + how);
    }

    private static JsonNode read(Path file) {
        try {
            JsonNode root = Json.mapper().readTree(Files.readAllBytes(file));
            if (root.path("format").asInt(0) != Recording.FORMAT
                    || root.path("events").isEmpty()) {
                throw new IllegalArgumentException(
                        file + " is not a recording of format " + Recording.FORMAT + " from Replay.export.");
            }
            return root;
        } catch (JacksonException e) {
            throw new IllegalArgumentException(file + " is not valid JSON: " + e.getMessage(), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Entry> entries(Path file, JsonNode root) {
        List<Entry> entries = new ArrayList<>();
        for (JsonNode event : root.get("events")) {
            try {
                entries.add(new Entry(
                        entries.size() + 1L,
                        EventType.valueOf(event.required("type").asString()),
                        event.required("path").asString(),
                        event.required("label").asString(),
                        event.required("time").asLong(),
                        bytes(event.get("arguments")),
                        bytes(event.get("value")),
                        bytes(event.get("detail"))));
            } catch (JacksonException | IllegalArgumentException e) {
                throw new IllegalArgumentException(
                        "Event " + (entries.size() + 1) + " in " + file + " is damaged: " + e.getMessage(), e);
            }
        }
        return entries;
    }

    private static byte @Nullable [] bytes(@Nullable JsonNode node) {
        return node == null ? null : Json.mapper().writeValueAsBytes(node);
    }
}
