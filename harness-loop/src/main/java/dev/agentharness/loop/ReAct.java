package dev.agentharness.loop;

import dev.agentharness.core.Effect;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.Step;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillResult;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** One run of an agent: ask the model, make its calls, and go round until it answers. */
final class ReAct<O> {
    private static final int MAX_REPAIRS = 2;

    private final AgentConfig agent;
    private final AnswerFormat<O> format;
    private final RunContext run;
    private final Toolbox.ForRun toolbox;
    private final List<Message> history;

    ReAct(AgentConfig agent, AnswerFormat<O> format, RunContext run) {
        this.agent = agent;
        this.format = format;
        this.run = run;
        this.toolbox = agent.toolbox().forRun(run);
        this.history = new ArrayList<>(agent.template().messages());
    }

    O answer(Message question) {
        history.add(question);
        for (int turn = 1, repairs = 0; ; turn++) {
            String name = "turn-" + turn;
            if (turn > agent.maxSteps() && !run.isRecorded(name)) {
                throw new HarnessException(
                        "TURN_LIMIT",
                        "Agent \"" + agent.name() + "\" had no answer after " + agent.maxSteps()
                                + " model turns. Raise maxSteps and resume.");
            }
            ChatReply reply = ask(name, turn == 1 ? agent.firstToolChoice() : ToolChoice.AUTO);
            history.add(reply.message());
            for (int i = 0; i < reply.calls().size(); i++) {
                history.add(call(name + ".call-" + (i + 1), reply.calls().get(i)));
            }
            if (reply.calls().isEmpty() && reply.stopReason() != StopReason.PAUSED) {
                try {
                    return format.parse(reply.text());
                } catch (InvalidValueException e) {
                    if (++repairs > MAX_REPAIRS && !run.isRecorded("turn-" + (turn + 1))) {
                        throw new HarnessException(
                                "INVALID_ANSWER",
                                "Agent \"" + agent.name() + "\" gave no valid " + format.type() + " in " + repairs
                                        + " tries: " + e.getMessage());
                    }
                    history.add(Message.user("That answer is not valid: " + e.getMessage()
                            + "\nSend the corrected JSON, and nothing else."));
                }
            }
        }
    }

    private ChatReply ask(String name, ToolChoice choice) {
        // The router has its own retries.
        Step<ChatReply> turn = Step.of(name, Effect.READ_ONLY, ChatReply.class)
                .label("model")
                .retry(RetryPolicy.none())
                .countedAsTurn();
        return run.step(turn, step -> {
            ChatRequest template = agent.template();
            ChatReply reply = agent.model()
                    .chat(
                            new ChatRequest(
                                    history,
                                    toolbox.tools(),
                                    choice,
                                    format.schema(),
                                    template.settings(),
                                    template.routing()),
                            CallContext.of(step));
            step.report(reply.spend());
            return usable(reply);
        });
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

    private Message call(String name, ToolCall call) {
        if (call.cutOff()) {
            return Message.toolError(
                    call, "Error: this call was cut off by the output limit and was not made. Send it again, shorter.");
        }
        SkillResult<JsonNode> result = SkillCaller.call(run, name, toolbox.skills(), call.name(), call.arguments());
        if (!result.success()) {
            return Message.toolError(call, "Error (" + result.errorCode() + "): " + result.errorMessage());
        }
        JsonNode value = result.value();
        String text = value == null ? "Done." : value.isString() ? value.stringValue() : value.toString();
        return Message.toolResult(
                call,
                result.warnings().isEmpty()
                        ? text
                        : text + "\nWarning: " + String.join("\nWarning: ", result.warnings()));
    }
}
