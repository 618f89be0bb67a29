package dev.agentharness.loop;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.Flow;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.Routing;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillPipeline;
import dev.agentharness.skills.SkillResult;
import jakarta.validation.constraints.NotBlank;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Sends a request down one of several routes, by rules and then by a model, and within a route degrades from an agent to
 * a pipeline to a single skill. It never degrades past a write, which the next level would make again.
 */
public final class Orchestrator implements Flow<String, Orchestrator.Answer> {
    /** What answered. */
    public enum Level {
        AGENT,
        PIPELINE,
        SKILL
    }

    /** The output of a level, and why those above it did not answer. */
    public record Answer(String route, Level level, JsonNode output, List<String> failures) {}

    /** The ways to handle one kind of request. Immutable. */
    public static final class Handler {
        private final Map<Level, Flow<String, JsonNode>> levels;

        private Handler(Map<Level, Flow<String, JsonNode>> levels) {
            this.levels = levels;
        }

        public Handler agent(Flow<String, ?> agent) {
            return with(Level.AGENT, agent, request -> request);
        }

        public <I> Handler pipeline(SkillPipeline<I, ?> pipeline, Function<String, I> input) {
            return with(Level.PIPELINE, pipeline, input);
        }

        public <I> Handler skill(Skill<I, ?> skill, Function<String, I> input) {
            return with(Level.SKILL, SkillPipeline.of(skill.spec().name(), skill), input);
        }

        private <I, O> Handler with(Level level, Flow<I, O> flow, Function<String, I> input) {
            Map<Level, Flow<String, JsonNode>> more = new TreeMap<>(levels);
            more.put(
                    level,
                    Flow.of(
                            flow.name(),
                            String.class,
                            JsonNode.class,
                            (request, run) -> flow.outputType().toTree(flow.run(input.apply(request), run))));
            return new Handler(more);
        }
    }

    private record Destination(String description, Handler handler) {}

    private record Rule(Predicate<String> matches, String route) {}

    record Choice(@NotBlank String route) {}

    /** A lower level must not get round a guard or a reviewer, nor round a person, whatever they answered. */
    private static final Set<String> FINAL = Set.of("BLOCKED", "GUARD_FAILED", "PLAN_REJECTED", SkillResult.FORBIDDEN);

    private static final AnswerFormat<Choice> CHOICE = new AnswerFormat<>(JsonType.of(Choice.class));

    private final String name;
    private final Map<String, Destination> routes;
    private final List<Rule> rules;
    private final @Nullable ChatModel classifier;

    private Orchestrator(Builder settings) {
        name = settings.name;
        routes = new LinkedHashMap<>(settings.routes);
        rules = List.copyOf(settings.rules);
        classifier = settings.classifier;
    }

    public static Builder builder(String name) {
        return new Builder(name);
    }

    /** A handler with no level yet. */
    public static Handler handler() {
        return new Handler(Map.of());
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
    public JsonType<Answer> outputType() {
        return JsonType.of(Answer.class);
    }

    @Override
    public Answer run(String request, RunContext run) {
        String route = run.scope(
                "route",
                "route",
                JsonType.of(String.class),
                RetryPolicy.none(),
                inside -> inside.checkpoints().untimed(() -> route(request, inside)));
        Destination destination = routes.get(route);
        if (destination == null) {
            throw run.checkpoints()
                    .changedCode("the run took the route \"" + route + "\", which the orchestrator does not have");
        }
        List<String> failures = new ArrayList<>();
        for (Iterator<Level> levels = destination.handler().levels.keySet().iterator(); ; ) {
            Level level = levels.next();
            String step = level.name().toLowerCase(Locale.ROOT);
            try {
                return new Answer(
                        route,
                        level,
                        run.call(
                                step,
                                requireNonNull(destination.handler().levels.get(level)),
                                request),
                        failures);
            } catch (StepFailedException e) {
                // A write whose outcome is unknown never gets here: the run waits.
                if (!levels.hasNext() || run.hasWritten(step) || run.hasAsked(step) || FINAL.contains(e.code())) {
                    throw e;
                }
                failures.add(level + ": " + e.detail());
            }
        }
    }

    private String route(String request, RunContext run) {
        String first = routes.keySet().iterator().next();
        Optional<String> ruled = rules.stream()
                .filter(rule -> rule.matches().test(request))
                .map(Rule::route)
                .findFirst();
        if (ruled.isPresent() || classifier == null) {
            return ruled.orElse(first);
        }
        String choices = routes.entrySet().stream()
                .map(route -> "- " + route.getKey() + ": " + route.getValue().description())
                .collect(Collectors.joining("\n"));
        try {
            return ModelCalls.of(classifier, Routing.Purpose.PLAN)
                    .ask(
                            run,
                            "classify",
                            List.of(
                                    Message.system("Choose the route for the user's request.\n" + choices),
                                    Message.user(request)),
                            CHOICE,
                            choice -> routes.containsKey(choice.route())
                                    ? List.of()
                                    : List.of("route must be one of " + routes.keySet()))
                    .route();
        } catch (HarnessException modelsAreDown) {
            return first;
        }
    }

    /** The first route is the default: it is taken when no rule matches and no model can say. */
    public static final class Builder {
        private final String name;
        private final Map<String, Destination> routes = new LinkedHashMap<>();
        private final List<Rule> rules = new ArrayList<>();
        private @Nullable ChatModel classifier;

        private Builder(String name) {
            this.name = name;
        }

        public Builder route(String route, String description, Handler handler) {
            if (handler.levels.isEmpty() || routes.putIfAbsent(route, new Destination(description, handler)) != null) {
                throw new IllegalArgumentException("The route \"" + route + "\" has no level, or is given twice.");
            }
            return this;
        }

        /** The first rule that matches wins. */
        public Builder rule(Predicate<String> matches, String route) {
            rules.add(new Rule(matches, route));
            return this;
        }

        /** Chooses by the routes' descriptions when no rule matches. */
        public Builder classifier(ChatModel model) {
            classifier = ModelCalls.routed(model);
            return this;
        }

        public Orchestrator build() {
            if (routes.isEmpty() || !rules.stream().map(Rule::route).allMatch(routes::containsKey)) {
                throw new IllegalArgumentException("Orchestrator \"" + name
                        + "\" needs a route, and each rule must name one of " + routes.keySet() + ".");
            }
            return new Orchestrator(this);
        }
    }
}
