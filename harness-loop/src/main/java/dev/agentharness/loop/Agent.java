package dev.agentharness.loop;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.Flow;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelRouter;
import dev.agentharness.llm.ModelSettings;
import dev.agentharness.llm.Routing;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/**
 * A model that calls skills until it can answer. Every model turn and every call is a recorded step. Immutable and
 * thread-safe.
 *
 * @param <O> the answer: text, or a type that the model fills in
 */
public final class Agent<O> implements Flow<String, O> {
    private final AgentConfig config;
    private final AnswerFormat<O> format;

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

    @Override
    public O run(String input, RunContext run) {
        return new ReAct<>(config, format, run).answer(Message.user(requireNonNull(input, "An agent's input is null")));
    }

    /** A model is required. */
    public static final class Builder {
        private final String name;
        private final List<Skill<?, ?>> skills = new ArrayList<>();
        private final List<SkillRegistry> registries = new ArrayList<>();
        private String instructions = "";
        private @Nullable ChatModel model;
        private int maxSteps = 12;
        private ToolChoice firstToolChoice = ToolChoice.AUTO;
        private ModelSettings settings = ModelSettings.NONE;
        private Routing routing = Routing.DEFAULT;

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
            model = value instanceof ModelRouter ? value : ModelRouter.of(value);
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
            ChatRequest template = ChatRequest.of(system).withSettings(settings).withRouting(routing);

            return new AgentConfig(name, model, template, toolbox, maxSteps, firstToolChoice);
        }
    }
}
