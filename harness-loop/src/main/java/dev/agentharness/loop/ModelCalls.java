package dev.agentharness.loop;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.Step;
import dev.agentharness.core.StepContext;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.stats.Figures;
import dev.agentharness.core.stats.Mark;
import dev.agentharness.core.telemetry.Activity;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelAttempt;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.llm.ModelSettings;
import dev.agentharness.llm.Routing;
import dev.agentharness.llm.StopReason;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The one implementation of a model turn as a step. Thread-safe. */
record ModelCalls(ChatModel model, ModelSettings settings, Routing routing) {
    static final int MAX_REPAIRS = 2;
    static final String INVALID_ANSWER = "INVALID_ANSWER";

    private static final JsonType<ChatReply> REPLY =
            JsonType.of(ChatReply.class).exactIf(reply -> true);

    static ChatModel routed(ChatModel model) {
        return model instanceof ModelRouter ? model : ModelRouter.of(model);
    }

    static Message repair(String problem) {
        return Message.user("That answer cannot be used: " + problem + "\nSend a corrected one, and nothing else.");
    }

    /** The same model, told why it is called. */
    ModelCalls forPurpose(Routing.Purpose purpose) {
        return new ModelCalls(model, settings, routing.withPurpose(purpose));
    }

    /** The output cap that suits the agent's answers may be far too small for a summary. */
    ModelCalls forSummary() {
        return new ModelCalls(model, ModelSettings.NONE, routing.withPurpose(Routing.Purpose.SUMMARISE));
    }

    /** Another model, to which this agent's settings and route mean nothing. */
    static ModelCalls of(ChatModel other, Routing.Purpose purpose) {
        return new ModelCalls(other, ModelSettings.NONE, Routing.DEFAULT.withPurpose(purpose));
    }

    ChatReply turn(RunContext run, String name, Supplier<ChatRequest> request, boolean streamed) {
        // The router has its own retries.
        return run.step(
                Step.of(name, Effect.READ_ONLY, REPLY)
                        .label("model")
                        .retry(RetryPolicy.none())
                        .countedAsTurn(),
                step -> {
                    ChatRequest asked = request.get();
                    Activity activity = Activity.current();
                    activity.content(
                            Activity.Content.PROMPT,
                            () -> asked.messages()
                                    .get(asked.messages().size() - 1)
                                    .text());
                    ChatReply reply;
                    try {
                        reply = model.chat(
                                asked.withSettings(settings).withRouting(routing), CallContext.of(step, streamed));
                    } catch (ModelException e) {
                        markFailed(step, e.attempts());
                        throw e;
                    }
                    // Without the calls' arguments, which their skills know how to mask.
                    activity.content(
                            Activity.Content.RESULT,
                            () -> (reply.text()
                                            + reply.calls().stream()
                                                    .map(call -> " [" + call.name() + "]")
                                                    .collect(Collectors.joining()))
                                    .strip());
                    step.report(reply.spend());
                    markFailed(step, reply.attempts());
                    step.mark(Mark.of(Figures.MODEL, reply.model(), false));
                    return usable(reply);
                });
    }

    private static void markFailed(StepContext step, List<ModelAttempt> attempts) {
        attempts.stream()
                .filter(ModelAttempt::hasFailed)
                .forEach(attempt -> step.mark(Mark.of(Figures.MODEL, attempt.model(), true)));
    }

    /** Fails the step itself, so that a resume asks again. */
    private static ChatReply usable(ChatReply reply) {
        if (reply.stopReason() == StopReason.REFUSED) {
            throw new HarnessException("MODEL_REFUSED", reply.model() + " declined to answer. " + reply.text());
        }
        if (reply.stopReason() == StopReason.LENGTH && reply.calls().isEmpty()) {
            throw new HarnessException(
                    "ANSWER_CUT_OFF",
                    "The answer of " + reply.model()
                            + " was cut off by its output cap. Raise maxOutputTokens and resume.");
        }
        return reply;
    }

    /** A question on the side, with no tools. {@code faults} says what is wrong with a value beyond its type. */
    <T> T ask(
            RunContext run,
            String name,
            List<Message> prompt,
            AnswerFormat<T> format,
            Function<T, List<String>> faults) {
        List<Message> messages = new ArrayList<>(prompt);
        for (int attempt = 1; ; attempt++) {
            ChatReply reply = turn(
                    run,
                    attempt == 1 ? name : name + ".repair-" + (attempt - 1),
                    () -> ChatRequest.of(messages).withOutputSchema(format.schema()),
                    false);
            String next = name + ".repair-" + attempt;
            String problem;
            try {
                T value = format.parse(reply.text());
                // What was decided then stands, whatever the rules are now.
                List<String> found = run.isReplaying() && !run.isRecorded(next) ? List.of() : faults.apply(value);
                if (found.isEmpty() && !run.isRecorded(next)) {
                    return value;
                }
                problem = String.join("; ", found);
            } catch (InvalidValueException e) {
                problem = e.getMessage();
            }
            if (attempt > MAX_REPAIRS) {
                throw invalid(run, attempt == 1 ? name : name + ".repair-" + (attempt - 1), format, problem);
            }
            messages.addAll(List.of(Message.assistant(reply.text()), repair(problem)));
        }
    }

    static HarnessException invalid(RunContext run, String step, AnswerFormat<?> format, String problem) {
        return new HarnessException(
                INVALID_ANSWER,
                "\"" + run.pathOf(step) + "\" gave no usable " + format.type() + " in " + (MAX_REPAIRS + 1) + " tries: "
                        + problem);
    }
}
