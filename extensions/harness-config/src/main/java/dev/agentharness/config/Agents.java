package dev.agentharness.config;

import dev.agentharness.core.json.JsonType;
import dev.agentharness.llm.ToolChoice;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.Checking;
import dev.agentharness.loop.ContextPolicy;
import dev.agentharness.loop.Planning;
import dev.agentharness.loop.Strategy;
import java.util.Map;

/** Builds one entry of {@code agents}. */
final class Agents {
    private Agents() {}

    static Agent<?> build(Assembly assembly, Element agent) {
        Parts parts = assembly.parts;
        Models models = parts.models();
        agent.oneOf("instructions", "prompt");
        Agent.Builder builder = Agent.builder(agent.key())
                .model(models.of(agent))
                .instructions(assembly.prompt(agent)
                        .map(prompt -> prompt.render(agent.get("variables").value()))
                        .orElse(agent.get("instructions").text()))
                .strategy(strategy(agent, models))
                .settings(Endpoints.settings(agent.get("settings")));
        agent.get("skills").children().forEach(skill -> builder.skills(parts.skill(skill)));
        agent.get("inputGuards").children().forEach(guard -> builder.inputGuard(guard.lookUp("guard", parts.guards())));
        agent.get("outputGuards")
                .children()
                .forEach(guard -> builder.outputGuard(guard.lookUp("guard", parts.guards())));
        agent.find("maxSteps").map(Element::integer).ifPresent(builder::maxSteps);
        agent.find("firstToolChoice").map(choice -> toolChoice(choice.text())).ifPresent(builder::firstToolChoice);
        agent.find("contextWindow")
                .map(Element::integer)
                .map(ContextPolicy.defaults()::withWindow)
                .ifPresent(builder::context);
        agent.find("stallDetection").map(Element::flag).ifPresent(builder::stallDetection);
        agent.find("withdrawAfter").map(Element::integer).ifPresent(builder::withdrawAfter);
        agent.find("confidence")
                .ifPresent(low -> builder.confidence(
                        low.get("threshold").number(), low.get("action").constant(Agent.LowConfidence.class)));
        return agent.get("output").isPresent()
                ? builder.build(JsonType.of(agent.get("output").schema()))
                : builder.build();
    }

    private static ToolChoice toolChoice(String choice) {
        return switch (choice) {
            case "auto" -> ToolChoice.AUTO;
            case "required" -> ToolChoice.REQUIRED;
            case "none" -> ToolChoice.NONE;
            default -> ToolChoice.named(choice);
        };
    }

    private static Strategy strategy(Element agent, Models models) {
        String name = agent.get("strategy").text();
        if (name.equals("pdca")) {
            return Strategy.pdca(planning(agent.get("planning"), models), checking(agent.get("checking"), models));
        }
        agent.refuse("is for the strategy pdca", "checking");
        if (name.equals("plan-execute")) {
            return Strategy.planExecute(planning(agent.get("planning"), models));
        }
        agent.refuse("is for the strategies plan-execute and pdca", "planning");
        if (name.equals("direct")) {
            agent.refuse("the strategy direct calls no skill", "skills");
            return Strategy.direct();
        }
        return Strategy.react();
    }

    private static Planning planning(Element planning, Models models) {
        return new Planning(
                planning.find("maxReplans")
                        .map(Element::integer)
                        .orElse(Planning.defaults().maxReplans()),
                planning.find("reviewer").map(models::get).orElse(null),
                planning.find("confirmWithin").map(Element::duration).orElse(null),
                Map.of());
    }

    private static Checking checking(Element checking, Models models) {
        Checking usual = Checking.defaults();
        return new Checking(
                usual.rules(),
                checking.find("checker").map(models::get).orElse(null),
                checking.find("minScore").map(Element::number).orElse(usual.minScore()),
                checking.find("maxAttempts").map(Element::integer).orElse(usual.maxAttempts()),
                checking.find("escalationExpiry").map(Element::duration).orElse(usual.escalationExpiry()),
                null);
    }
}
