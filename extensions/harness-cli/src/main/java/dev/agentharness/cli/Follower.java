package dev.agentharness.cli;

import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.core.event.Subscription;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Stays with a run until it ends or rests: progress goes to standard error, and only the answer to standard output. */
record Follower(Terminal terminal, Advice advice, boolean json) {
    /** Shows the events after {@code seen}, and returns the exit code. */
    int follow(RunHandle<JsonNode> run, long seen) {
        RunResult<JsonNode> result;
        try (Subscription progress = run.events(seen, this::show)) {
            result = run.result();
            progress.catchUp();
        }
        if (json) {
            terminal.json(Views.result(run, result));
        }
        if (result.status() == RunStatus.COMPLETED) {
            if (!json) {
                JsonNode output = result.output();
                terminal.text(output.isString() ? output.stringValue() : output.toPrettyString());
            }
            return Exit.OK;
        }
        if (result.status() == RunStatus.FAILED || result.status() == RunStatus.CANCELLED) {
            terminal.note("harness: " + result);
            return Exit.FAILED;
        }
        terminal.note(Advice.status(result));
        List<PendingRequest> pending = run.pending();
        pending.forEach(request -> advice.on(request).forEach(terminal::note));
        if (pending.isEmpty() || result.status() == RunStatus.PAUSED) {
            terminal.note("To carry it on: " + advice.resume(run.info()));
        }
        return result.status() == RunStatus.PAUSED ? Exit.PAUSED : Exit.WAITING;
    }

    /** Prompts and results stay out, since standard error often ends up in a log. */
    private void show(RunEvent event) {
        if (event.type() != EventType.TEXT_DELTA && event.type() != EventType.TEXT_RESET) {
            terminal.note(event.toString());
        }
    }
}
