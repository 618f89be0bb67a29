package dev.agentharness.loop;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelSettings;
import dev.agentharness.llm.Routing;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.SkillSpec;
import jakarta.validation.constraints.NotBlank;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/**
 * A model that uses skills to reach an answer, by a {@link Strategy}. Every model turn and every call is a recorded
 * step. Immutable and thread-safe.
 *
 * @param <O> the answer: text, or a type that the model fills in
 */
public final class Agent<O> implements Flow<String, O> {
    /** What to do with a result whose confidence is under the threshold. The last two apply to reads, and else flag it. */
    public enum LowConfidence {
        FLAG,
        RETRY,
        FALLBACK
    }

    /** What a model gives an agent that it uses as a skill. */
    public record Task(
            @NotBlank @JsonPropertyDescription("The whole task: the agent sees nothing else")
            String task) {}

    final AgentConfig config;
    final AnswerFormat<O> format;

    private Agent(AgentConfig config, JsonType<O> output) {
        this.config = config;
        this.format = new AnswerFormat<>(output);
    }

    /** The name identifies the agent's runs in the store. */
    public static Builder builder(String name) {
        return new Builder(name);
    }

    @Override
    public String name() {
        return config.name();
    }

    @Override
    public JsonType<String> inputType() {
        return JsonType.of(String.class);
    }

    @Override
    public JsonType<O> outputType() {
        return format.type();
    }

    /** The skills that it was given, with those that its registries hold now. */
    public List<Skill<?, ?>> skills() {
        return List.copyOf(config.toolbox().present().skills());
    }

    @Override
    public O run(String input, RunContext run) throws Exception {
        return answer(Message.user(requireNonNull(input, "An agent's input is null")), run);
    }

    private O answer(Message message, RunContext run) throws Exception {
        return run.checkpoints().untimed(() -> AgentRun.execute(config, format, message, run));
    }

    /** This agent as a flow that takes a whole message, with its images and PDFs. Its name ends in {@code .messages}. */
    public Flow<Message, O> messages() {
        return Flow.of(name() + ".messages", JsonType.of(Message.class), format.type(), this::answer);
    }

    /** This agent as another's skill, of the same name. It has a context of its own, and shares the run's bounds. */
    public Skill<Task, O> asSkill(String description) {
        return Skill.of(
                SkillSpec.of(
                        name(), description, config.toolbox().onlyReads() ? Effect.READ_ONLY : Effect.AT_MOST_ONCE),
                Flow.of(name(), JsonType.of(Task.class), format.type(), (given, run) -> run(given.task(), run)));
    }

    /** A model is required. */
    public static final class Builder {
        private final String name;
        private final List<Skill<?, ?>> skills = new ArrayList<>();
        private final List<SkillRegistry> registries = new ArrayList<>();
        private final List<Guard> inputGuards = new ArrayList<>();
        private final List<Guard> outputGuards = new ArrayList<>();
        private String instructions = "";
        private @Nullable ChatModel model;
        private Strategy strategy = Strategy.react();
        private int maxSteps = 12;
        private ToolChoice firstToolChoice = ToolChoice.AUTO;
        private ModelSettings settings = ModelSettings.NONE;
        private Routing routing = Routing.DEFAULT;
        private ContextPolicy context = ContextPolicy.defaults();
        private boolean stallDetection = true;
        private int withdrawAfter = 3;
        private double minConfidence = 0.5;
        private LowConfidence lowConfidence = LowConfidence.FLAG;

        private Builder(String name) {
            this.name = name;
        }

        /** The system prompt. */
        public Builder instructions(String text) {
            instructions = text;
            return this;
        }

        /** A model that is not a router gets one of its own, for retries. */
        public Builder model(ChatModel value) {
            model = ModelCalls.routed(value);
            return this;
        }

        /** The router's route for this agent's calls. */
        public Builder route(String route) {
            routing = routing.withRoute(route);
            return this;
        }

        public Builder skills(Skill<?, ?>... values) {
            return skills(List.of(values));
        }

        public Builder skills(Collection<? extends Skill<?, ?>> values) {
            skills.addAll(values);
            return this;
        }

        /** Each run gets the skills that the registry has when that run starts. */
        public Builder skills(SkillRegistry registry) {
            registries.add(registry);
            return this;
        }

        /** By default {@link Strategy#react()}. */
        public Builder strategy(Strategy value) {
            strategy = value;
            return this;
        }

        /** The most model turns in one run, 12 by default. Past that the run fails with the code {@code TURN_LIMIT}. */
        public Builder maxSteps(int turns) {
            if (turns < 1) {
                throw new IllegalArgumentException("maxSteps must be at least 1, not " + turns);
            }
            maxSteps = turns;
            return this;
        }

        /** For the first turn, such as {@link ToolChoice#REQUIRED}. On every turn, the model could never answer. */
        public Builder firstToolChoice(ToolChoice choice) {
            firstToolChoice = choice;
            return this;
        }

        public Builder settings(ModelSettings value) {
            settings = value;
            return this;
        }

        public Builder context(ContextPolicy value) {
            context = value;
            return this;
        }

        /** On by default: a run that goes round in circles fails with the code {@code STALLED}. */
        public Builder stallDetection(boolean on) {
            stallDetection = on;
            return this;
        }

        /** After this many turns in a row in which a skill failed, it is withdrawn for the run. By default 3; 0 for never. */
        public Builder withdrawAfter(int failures) {
            withdrawAfter = failures;
            return this;
        }

        /** By default a result with a confidence under 0.5 is flagged to the model. */
        public Builder confidence(double threshold, LowConfidence action) {
            minConfidence = threshold;
            lowConfidence = action;
            return this;
        }

        public Builder inputGuard(Guard guard) {
            inputGuards.add(guard);
            return this;
        }

        /** With an output guard, text is not streamed, since listeners would see it before the guard did. */
        public Builder outputGuard(Guard guard) {
            outputGuards.add(guard);
            return this;
        }

        public Agent<String> build() {
            return build(String.class);
        }

        /** An agent whose answer is validated against a type, and asked for again if it does not fit. */
        public <O> Agent<O> build(Class<O> answer) {
            return new Agent<>(config(), JsonType.of(answer));
        }

        public <O> Agent<O> build(TypeReference<O> answer) {
            return new Agent<>(config(), JsonType.of(answer));
        }

        public <O> Agent<O> build(JsonType<O> answer) {
            return new Agent<>(config(), answer);
        }

        private AgentConfig config() {
            if (model == null) {
                throw new IllegalStateException("Agent \"" + name + "\" has no model. Call model(...) on the builder.");
            }
            Toolbox toolbox = new Toolbox(skills, registries);
            SkillRegistry registry = toolbox.present();
            String forced = firstToolChoice.tool();
            if (firstToolChoice.mode() == ToolChoice.Mode.REQUIRED
                    && (forced == null
                            ? registry.skills().isEmpty()
                            : registry.find(forced).isEmpty())) {
                throw new IllegalStateException("Agent \"" + name + "\" must call "
                        + (forced == null ? "a skill" : "\"" + forced + "\"") + " first, but has no such skill.");
            }
            List<Message> system = instructions.isEmpty() ? List.of() : List.of(Message.system(instructions));
            return new AgentConfig(
                    name,
                    new ModelCalls(model, settings, routing),
                    system,
                    toolbox,
                    strategy,
                    maxSteps,
                    firstToolChoice,
                    context,
                    new AgentConfig.Care(stallDetection, withdrawAfter, minConfidence, lowConfidence),
                    List.copyOf(inputGuards),
                    List.copyOf(outputGuards));
        }
    }
}
