package dev.agentharness.loop;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Conversation;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.Message;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillResult;
import dev.agentharness.skills.SkillSpec;
import jakarta.validation.constraints.NotBlank;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Agents that pass a conversation between them. The first begins; each is offered the skill {@code hand_over}; and the
 * one that answers keeps the conversation for its next turn. All of them see the whole history. Immutable.
 */
public final class Handover implements Flow<String, String> {
    static final String SKILL = "hand_over";

    private static final int MOST_HANDOVERS = 8;

    private record Member(Agent<String> agent, String description) {}

    record Request(
            @NotBlank @JsonPropertyDescription("The colleague's name")
            String to,

            @NotBlank @JsonPropertyDescription("What they need to know")
            String reason) {}

    /** One agent's part of a turn. {@code text} is its answer, or with a request the goal that it passes on. */
    record Stint(
            ChatLog.Content said, String text, @Nullable Request request) {}

    /** Takes an agent out of its strategy, once the call has its result. */
    static final class Leaving extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final transient Request request;

        Leaving(JsonNode request) {
            super(null, null, false, false);
            this.request = JsonType.of(Request.class).fromTree(request);
        }
    }

    private final String name;
    private final Map<String, Member> members;
    private final Map<String, AgentConfig> configs = new HashMap<>();

    private Handover(String name, Map<String, Member> members) {
        this.name = name;
        this.members = members;
        members.forEach((own, member) -> configs.put(
                own,
                members.size() == 1
                        ? member.agent().config
                        : member.agent().config.with(skillFor(own))));
    }

    public static Handover of(String name, Agent<String> first, String description) {
        return new Handover(name, Map.of()).and(first, description);
    }

    /** With one more agent. {@code description} tells the others when to hand over to it. */
    public Handover and(Agent<String> agent, String description) {
        Map<String, Member> more = new LinkedHashMap<>(members);
        if (more.putIfAbsent(agent.name(), new Member(agent, description)) != null) {
            throw new IllegalArgumentException("\"" + name + "\" already has an agent \"" + agent.name() + "\".");
        }
        return new Handover(name, more);
    }

    private Skill<Request, Request> skillFor(String own) {
        List<String> others =
                members.keySet().stream().filter(other -> !other.equals(own)).toList();
        String choices = others.stream()
                .map(other -> "\n- " + other + ": "
                        + requireNonNull(members.get(other)).description())
                .collect(Collectors.joining());
        return Skill.of(
                SkillSpec.of(SKILL, "Hands the conversation to a colleague:" + choices, Effect.READ_ONLY),
                Request.class,
                Request.class,
                (request, context) -> {
                    if (!others.contains(request.to())) {
                        throw new RefusedException(SkillResult.INVALID_ARGUMENTS, "to must be one of " + others);
                    }
                    return request;
                });
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public JsonType<String> inputType() {
        return JsonType.of(String.class);
    }

    @Override
    public JsonType<String> outputType() {
        return inputType();
    }

    @Override
    public String run(String input, RunContext run) throws Exception {
        return run.checkpoints().untimed(() -> converse(input, run));
    }

    private String converse(String input, RunContext run) {
        List<Conversation.Turn> turns =
                run.conversation().map(Conversation::earlier).orElse(List.of());
        List<Message> earlier = ChatLog.read(
                turns,
                configs.values().stream()
                        .allMatch(config -> config.inputGuards().isEmpty()));
        String speaker = run.step(
                "speaker",
                Effect.READ_ONLY,
                String.class,
                step -> ChatLog.lastSpeaker(turns)
                        .filter(members::containsKey)
                        .orElse(members.keySet().iterator().next()));
        ChatLog.Content turn = new ChatLog.Content(List.of(), false, null);
        String goal = input;
        String request = null;
        for (int number = 1; ; number++) {
            Stint stint = stint(run, number, speaker, goal, turn.after(earlier));
            turn = turn.then(stint.said(), speaker);
            if (stint.request() == null) {
                JsonNode said = ChatLog.write(turn);
                run.conversation().ifPresent(conversation -> conversation.append(said));
                return stint.text();
            }
            // As the first agent's guards left it.
            request = request != null ? request : stint.text();
            goal = "(" + speaker + " has handed this conversation to you: "
                    + stint.request().reason() + ")\nThe request:\n" + request;
            speaker = stint.request().to();
        }
    }

    private Stint stint(RunContext run, int number, String speaker, String goal, List<Message> earlier) {
        String step = number + "-" + speaker;
        if (number > MOST_HANDOVERS + 1) {
            throw new HarnessException(
                    "STALLED",
                    "The agents of \"" + name + "\" handed over more than " + MOST_HANDOVERS
                            + " times without an answer.");
        }
        return run.scope(step, "flow:" + speaker, JsonType.of(Stint.class), RetryPolicy.none(), inside -> {
            AgentConfig config = configs.get(speaker);
            if (config == null) {
                throw inside.checkpoints()
                        .changedCode(
                                "the conversation was handed to \"" + speaker + "\", who is not one of its agents");
            }
            AgentRun<String> agent = AgentRun.begin(
                    config, requireNonNull(members.get(speaker)).agent().format, Message.user(goal), earlier, inside);
            agent.mayLeave = true;
            try {
                String answer = agent.toAnswer();
                return new Stint(ChatLog.of(agent.transcript), answer, null);
            } catch (Leaving leaving) {
                return new Stint(
                        ChatLog.of(agent.transcript), agent.context().goal().text(), leaving.request);
            }
        });
    }
}
