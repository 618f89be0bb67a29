package dev.agentharness.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.agentharness.core.Flow;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.event.Subscription;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.Message;
import dev.agentharness.skills.Approval;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** The AG-UI endpoint. A thread is a conversation, a request is its next turn, and a question is an interrupt. */
record AgUi(Catalog catalog, Streams streams) {
    /** Clients send more, such as their own tools and state, which is passed over. */
    @JsonIgnoreProperties(ignoreUnknown = true)
    record RunAgentInput(
            @NotBlank String threadId,
            @NotBlank String runId,
            @NotNull List<@NotNull JsonNode> messages,
            @Nullable List<@NotNull Reply> resume) {}

    @JsonIgnoreProperties(ignoreUnknown = true)
    record Reply(
            @NotBlank String interruptId,

            @NotNull @jakarta.validation.constraints.Pattern(regexp = "resolved|cancelled")
            String status,

            @Nullable JsonNode payload) {}

    /** A run, and how many of its events the client has already been told. */
    private record Turn(RunHandle<JsonNode> run, long told) {}

    Route route() {
        return Route.raw(
                        "POST /api/agui/{flow}?tenant",
                        "Talks to an agent in the AG-UI protocol",
                        Wire.EVENTS,
                        JsonNode.class,
                        call -> {
                            Flow<?, ?> flow = catalog.flow(call.required("flow"));
                            RunAgentInput input = call.body(RunAgentInput.class);
                            // Two users' front ends may choose the same thread id.
                            String conversation =
                                    URLEncoder.encode(call.caller().user(), UTF_8) + ":" + input.threadId();
                            List<Reply> replies = requireNonNullElse(input.resume(), List.of());
                            Turn turn = replies.isEmpty()
                                    ? begin(call, flow, input, conversation)
                                    : resume(call, replies, conversation);
                            return streams.open(
                                    call.exchange,
                                    out -> tell(
                                            turn,
                                            new AgUiEvents(input, turn.run().id(), catalog.masks(), out)));
                        })
                .taking(RunAgentInput.class);
    }

    private Turn begin(Call call, Flow<?, ?> flow, RunAgentInput input, String conversation) {
        JsonNode last = input.messages().isEmpty()
                ? Json.object()
                : input.messages().get(input.messages().size() - 1);
        JsonNode content = last.path("content");
        if (!last.path("role").asString("").equals("user") || !(content.isString() || content.isArray())) {
            throw Refusal.badRequest("The last message must be the user's.");
        }
        if (content.valueStream().anyMatch(part -> !part.path("text").isString())) {
            throw Refusal.badRequest("A message may hold text alone.");
        }
        String text = content.isString()
                ? content.stringValue()
                : content.valueStream()
                        .map(part -> part.get("text").stringValue())
                        .collect(Collectors.joining("\n"));
        JsonNode given = Json.tree(flow.inputType().javaType().hasRawClass(Message.class) ? Message.user(text) : text);
        return new Turn(
                RunRoutes.start(
                        catalog.runtime,
                        flow,
                        given,
                        RunOptions.id(input.runId()).caller(call.caller()).conversation(conversation)),
                0);
    }

    private Turn resume(Call call, List<Reply> replies, String conversation) {
        String prefix = replies.get(0)
                .interruptId()
                .substring(0, replies.get(0).interruptId().lastIndexOf(':') + 1);
        if (prefix.length() < 2
                || !replies.stream().allMatch(reply -> reply.interruptId().startsWith(prefix))) {
            throw Refusal.badRequest("Each interruptId must be one that the last run gave.");
        }
        RunHandle<JsonNode> run = catalog.runtime
                .find(call.tenant(), prefix.substring(0, prefix.length() - 1))
                .filter(found -> StepRoutes.event(found, 1)
                        .detail()
                        .path("conversation")
                        .asString("")
                        .equals(conversation))
                .orElseThrow(() -> Refusal.notFound("This thread has no such interrupt."));
        Turn turn = new Turn(run, StepRoutes.length(run));
        List<PendingRequest> open = run.pending();
        for (Reply reply : replies) {
            // One that was decided elsewhere, or has expired, stays so; the client is told what came of it.
            open.stream()
                    .filter(request -> reply.interruptId().equals(prefix + request.id()))
                    .findFirst()
                    .ifPresent(
                            request -> answer(run, request, reply, call.caller().user()));
        }
        return turn;
    }

    private void answer(RunHandle<?> run, PendingRequest request, Reply reply, String by) {
        boolean approval =
                AgUiEvents.approvedCall(request.path(), request.arguments()).isPresent();
        JsonNode payload = requireNonNullElse(reply.payload(), JsonNodeFactory.instance.nullNode());
        JsonNode yes = payload.isBoolean() ? payload : payload.path("approved");
        if (reply.status().equals("cancelled") && !approval) {
            run.cancel();
        } else if (reply.status().equals("cancelled") || (approval && yes.isBoolean() && !yes.booleanValue())) {
            catalog.runtime.answer(
                    request.id(), Approval.reject(payload.path("reason").asString("")), by);
        } else if (approval && yes.isBoolean() && payload.size() <= 1) {
            catalog.runtime.answer(request.id(), Approval.approve(), by);
        } else {
            catalog.runtime.answer(request.id(), Masks.refuseMasked(payload), by);
        }
    }

    private void tell(Turn turn, AgUiEvents events) throws IOException {
        RunHandle<JsonNode> run = turn.run();
        events.begin(run.history(0, Math.toIntExact(turn.told())));
        try (Subscription subscription = run.events(turn.told(), events::accept)) {
            RunResult<JsonNode> result = run.result(Streams.HEARTBEAT);
            while (result.status() == RunStatus.RUNNING) {
                if (!streams.isOpen()) {
                    return;
                }
                events.beat();
                result = run.result(Streams.HEARTBEAT);
            }
            subscription.catchUp();
            events.end(result, run.pending());
        }
    }
}
