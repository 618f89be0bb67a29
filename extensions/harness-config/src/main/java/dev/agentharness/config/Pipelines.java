package dev.agentharness.config;

import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillPipeline;
import java.util.List;

/** Builds one entry of {@code pipelines}. */
final class Pipelines {
    private Pipelines() {}

    static SkillPipeline<?, ?> build(Parts parts, Element pipeline) {
        List<Element> steps = pipeline.get("steps").children();
        steps.get(0).refuse("the first step takes the pipeline's input as it is", "input");
        Skill<?, ?> last = parts.skill(steps.get(0).get("skill"));
        SkillPipeline<?, ?> chain = SkillPipeline.of(pipeline.key(), last);
        for (Element step : steps.subList(1, steps.size())) {
            Skill<?, ?> next = parts.skill(step.get("skill"));
            chain = then(chain, Shape.of(last.outputSchema()), step.get("input"), next);
            last = next;
        }
        return chain;
    }

    private static <O, M> SkillPipeline<?, ?> then(
            SkillPipeline<?, O> chain, Shape result, Element mapping, Skill<M, ?> next) {
        return chain.then(
                Mapping.input(mapping, "result", result, next.inputType(), next.inputSchema())
                        .<O>compose(chain.outputType()::toTree),
                next);
    }
}
