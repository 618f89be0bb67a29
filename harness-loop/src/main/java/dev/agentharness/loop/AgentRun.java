package dev.agentharness.loop;

import dev.agentharness.core.Conversation;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.telemetry.Conventions;
import dev.agentharness.core.telemetry.Telemetry;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelSettings;
import dev.agentharness.llm.Routing;
import dev.agentharness.llm.StopReason;
import dev.agentharness.llm.ToolCall;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.llm.ToolSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run of an agent, as a {@link Strategy} drives it. It keeps the history valid and within the window, and names the
 * steps. It belongs to the thread of its {@link #run()}.
 *
 * @param <O> the answer
 */
public final class AgentRun<O> {
    private static final int MAX_OVERFLOWS = 2;

    final AgentConfig config;
    final Transcript transcript;
    final Calls calls;

    @Nullable
    Plan plan;

    /** Whether it is part of a {@link Handover}. */
    boolean mayLeave;

    private final AnswerFormat<O> format;
    private final RunContext run;
    private final Message goal;
    private final List<Observation> observations = new ArrayList<>();
    private int turns;
    private int repairs;
    private int checks;

    private AgentRun(AgentConfig config, AnswerFormat<O> format, Message goal, List<Message> earlier, RunContext run) {
        this.config = config;
        this.format = format;
        this.run = run;
        this.goal = goal;
        this.transcript = new Transcript(config.system(), earlier, goal, config.context());
        this.calls = new Calls(config, config.toolbox().forRun(run), transcript);
    }

    static <O> O execute(AgentConfig config, AnswerFormat<O> format, Message input, RunContext run) throws Exception {
        Optional<Conversation> conversation = run.conversation();
        List<Message> earlier = conversation
                .map(chat -> ChatLog.read(chat.earlier(), config.inputGuards().isEmpty()))
                .orElse(List.of());
        AgentRun<O> agent = begin(config, format, input, earlier, run);
        O answer = agent.toAnswer();
        conversation.ifPresent(chat -> chat.append(ChatLog.write(ChatLog.of(agent.transcript))));
        return answer;
    }

    static <O> AgentRun<O> begin(
            AgentConfig config, AnswerFormat<O> format, Message input, List<Message> earlier, RunContext run) {
        return new AgentRun<>(config, format, Guarding.input(run, config.inputGuards(), input), earlier, run);
    }

    O toAnswer() throws Exception {
        try (var unused = Telemetry.current().phase(Conventions.AGENT, config.name())) {
            return config.strategy().run(this);
        }
    }

    public RunContext run() {
        return run;
    }

    public AgentContext context() {
        return new AgentContext(
                goal,
                Optional.ofNullable(plan),
                List.copyOf(observations),
                Math.max(0, config.maxSteps() - turns),
                run.spend(),
                run.bounds());
    }

    /** Adds a message to the model from you. */
    public void tell(String text) {
        transcript.add(Message.user(text));
    }

    /** Asks the model for its next message, and adds that to the history. Give any calls in it to {@link #execute}. */
    public ChatReply turn(boolean withSkills) {
        for (int overflows = 0; ; overflows++) {
            String name = "turn-" + ++turns;
            if (turns > config.maxSteps() && !run.isReplaying()) {
                throw new HarnessException(
                        "TURN_LIMIT",
                        "Agent \"" + config.name() + "\" had no answer after " + config.maxSteps()
                                + " model turns. Raise maxSteps and resume.");
            }
            transcript.answerOpenCalls();
            Compaction.before(name, this, overflows);
            ToolChoice choice = withSkills && turns == overflows + 1 ? config.firstToolChoice() : ToolChoice.AUTO;
            // Some providers refuse a history of calls that comes with no tools.
            List<ToolSpec> tools = withSkills || transcript.hasCalls() ? calls.tools() : List.of();
            try {
                ChatReply reply = config.models()
                        .turn(
                                run,
                                name,
                                () -> new ChatRequest(
                                        transcript.messages(),
                                        tools,
                                        withSkills ? choice : ToolChoice.NONE,
                                        format.schema(),
                                        ModelSettings.NONE,
                                        Routing.DEFAULT),
                                config.outputGuards().isEmpty());
                transcript.addReply(reply, calls.tokens());
                return reply;
            } catch (StepFailedException e) {
                if (!e.code().equals("MODEL_CONTEXT")
                        || overflows == MAX_OVERFLOWS
                        || !config.context().upkeep()
                        || !transcript.canShrink()) {
                    throw e;
                }
            }
        }
    }

    /** Makes the last turn's calls, reads side by side and writes in order, and adds their results to the history. */
    public List<Observation> execute(List<ToolCall> requested) {
        List<Observation> made = calls.make(run, "turn-" + turns, requested);
        made.forEach(this::observe);
        return made;
    }

    void observe(Observation observation) {
        observations.add(observation);
        if (mayLeave
                && observation.skill().equals(Handover.SKILL)
                && observation.result().value() != null) {
            throw new Handover.Leaving(observation.result().value());
        }
    }

    /** The reply as the answer, if it passes the guards and fits the type. If not, the model is told why, a few times. */
    public Optional<O> accept(ChatReply reply) {
        return reply.stopReason() == StopReason.PAUSED || !reply.calls().isEmpty()
                ? Optional.empty()
                : accept(reply.text());
    }

    Optional<O> accept(String text) {
        Guard.Verdict verdict = Guarding.check(run, "answer-" + ++checks + ".guard", config.outputGuards(), text);
        String problem = verdict.text();
        if (verdict.action() == Guard.Action.PASS) {
            try {
                O answer = format.parse(verdict.text());
                transcript.endWith(verdict.text());
                return Optional.of(answer);
            } catch (InvalidValueException e) {
                problem = e.getMessage();
            }
        }
        if (++repairs > ModelCalls.MAX_REPAIRS && !run.isReplaying()) {
            throw ModelCalls.invalid(run, "turn-" + turns, format, problem);
        }
        transcript.add(ModelCalls.repair(problem));
        return Optional.empty();
    }

    /** Asks for the answer, with no skills, until one is accepted. */
    public O answer() {
        Optional<O> answer = Optional.empty();
        while (answer.isEmpty()) {
            answer = accept(turn(false));
        }
        return answer.get();
    }

    /** A typed question to the model that stays out of the history. {@code name} must be new in this run. */
    public <T> T consult(String name, Routing.Purpose purpose, String question, Class<T> type) {
        return config.models()
                .forPurpose(purpose)
                .ask(
                        run,
                        name,
                        List.of(Message.user(question)),
                        new AnswerFormat<>(JsonType.of(type)),
                        value -> List.of());
    }
}
