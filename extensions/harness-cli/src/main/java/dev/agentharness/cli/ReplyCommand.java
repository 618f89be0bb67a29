package dev.agentharness.cli;

import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.store.RunStore;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.JsonNode;

/** Replies to one request. A run's id will not do: a repeated command would then approve the next question unseen. */
abstract class ReplyCommand extends CarryOnCommand {
    @Parameters(
            index = "0",
            paramLabel = "REQUEST",
            description = "The request's id, which \"run\" and \"runs show\" print.")
    String id = "";

    @Option(names = "--tenant", paramLabel = "NAME", description = "Refuses a request of any other tenant.")
    @Nullable
    String tenant;

    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "Who replies, for the journal; by default your login name.")
    String user = System.getProperty("user.name");

    @Override
    final RunHandle<JsonNode> find(HarnessRuntime runtime, RunStore store) {
        return store.request(id)
                .flatMap(request -> store.get(request.uid()))
                .filter(run -> tenant == null || tenant.equals(run.tenant()))
                .map(run -> runtime.handle(run.tenant(), run.id()))
                .orElseThrow(() -> runtime.find(tenant == null ? "" : tenant, id)
                        .map(run -> new CommandException("\"" + id
                                + "\" is a run. Give the id of one of its open requests: "
                                + run.pending().stream().map(PendingRequest::id).toList()))
                        .orElseGet(this::closed));
    }

    final PendingRequest request(RunHandle<?> run, PendingRequest.Kind kind) {
        PendingRequest request = run.pending().stream()
                .filter(each -> each.id().equals(id))
                .findFirst()
                .orElseThrow(this::closed);
        if (request.kind() != kind) {
            throw new CommandException("Request " + id
                    + (request.kind() == PendingRequest.Kind.QUESTION
                            ? " is a question: use \"runs answer\"."
                            : " is an unknown outcome: use \"runs resolve\"."));
        }
        return request;
    }

    private CommandException closed() {
        return new CommandException(
                "There is no open request \"" + id + "\". It may have been decided, or have expired.");
    }
}
