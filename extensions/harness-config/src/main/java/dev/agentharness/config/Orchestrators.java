package dev.agentharness.config;

import dev.agentharness.core.Flow;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.loop.Orchestrator;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillPipeline;
import java.util.List;
import java.util.function.Function;

/** Builds one entry of {@code orchestrators}. */
final class Orchestrators {
    private static final String INPUT = "input";
    private static final JsonType<String> TEXT = JsonType.of(String.class);
    private static final Shape REQUEST = Shape.of(JsonSchema.parse("{\"type\": \"string\"}"));

    private Orchestrators() {}

    static Orchestrator build(Assembly assembly, Element orchestrator) {
        Orchestrator.Builder builder = Orchestrator.builder(orchestrator.key());
        orchestrator.find("classifier").map(assembly.parts.models()::get).ifPresent(builder::classifier);
        List<Element> routes = orchestrator.get("routes").children();
        if (orchestrator.find("classifier").isEmpty()) {
            routes.stream()
                    .skip(1)
                    .filter(route -> route.find("when").isEmpty())
                    .findFirst()
                    .ifPresent(route -> {
                        throw route.mistake(
                                "is never taken: it is not the first, has no \"when\", and there is no \"classifier\"");
                    });
        }
        for (Element route : routes) {
            route.building(
                    () -> builder.route(route.key(), route.get("description").text(), handler(assembly, route)));
            route.find("when")
                    .map(when -> Expression.condition(when, INPUT, REQUEST))
                    .ifPresent(rule -> builder.rule(request -> rule.test(TEXT.toTree(request)), route.key()));
        }
        return builder.build();
    }

    private static Orchestrator.Handler handler(Assembly assembly, Element route) {
        Orchestrator.Handler handler = Orchestrator.handler();
        if (route.get("agent").isPresent()) {
            handler = handler.agent(takingText(route.get("agent"), assembly.flow(route.get("agent"))));
        }
        if (route.get("pipeline").isPresent() || route.get("pipelineInput").isPresent()) {
            if (!(assembly.flow(route.required("pipeline")) instanceof SkillPipeline<?, ?> pipeline)) {
                throw route.get("pipeline").mistake("is not a pipeline");
            }
            handler = withPipeline(handler, pipeline, route.get("pipelineInput"));
        }
        if (route.get("skill").isPresent() || route.get("skillInput").isPresent()) {
            handler = withSkill(handler, assembly.parts.skill(route.required("skill")), route.get("skillInput"));
        }
        return handler;
    }

    private static <I> Orchestrator.Handler withPipeline(
            Orchestrator.Handler handler, SkillPipeline<I, ?> pipeline, Element mapping) {
        return handler.pipeline(
                pipeline,
                input(mapping, pipeline.inputType(), pipeline.inputType().schema()));
    }

    private static <I> Orchestrator.Handler withSkill(
            Orchestrator.Handler handler, Skill<I, ?> skill, Element mapping) {
        return handler.skill(skill, input(mapping, skill.inputType(), skill.inputSchema()));
    }

    private static <I> Function<String, I> input(Element mapping, JsonType<I> type, JsonSchema schema) {
        if (!mapping.isPresent() && Shape.of(schema).is("object")) {
            throw mapping.mistake("is missing, and must make an object from the text in input");
        }
        return Mapping.input(mapping, INPUT, REQUEST, type, schema).compose(TEXT::toTree);
    }

    @SuppressWarnings("unchecked") // The input's type is checked first.
    private static Flow<String, ?> takingText(Element reference, Flow<?, ?> flow) {
        if (!flow.inputType().javaType().hasRawClass(String.class)) {
            throw reference.mistake("does not take text");
        }
        return (Flow<String, ?>) flow;
    }
}
