package dev.agentharness.skills;

import dev.agentharness.core.Flow;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.core.json.JsonType;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A flow where a skill is wanted. It has steps of its own, so it runs in a run alone. */
record FlowSkill<I, O>(SkillSpec spec, Flow<I, O> body) implements Skill<I, O> {
    @Override
    public JsonType<I> inputType() {
        return body.inputType();
    }

    @Override
    public JsonType<O> outputType() {
        return body.outputType();
    }

    @Override
    public Optional<Flow<I, O>> flow() {
        return Optional.of(body);
    }

    @Override
    public SkillResult<O> execute(I input, SkillContext context) {
        return SkillResult.failure(
                spec, "NEEDS_A_RUN", "\"" + spec.name() + "\" is a flow. Call it through SkillCaller or an agent.");
    }

    /** Runs the flow of a call that has been let through. */
    static <I, O> SkillResult<JsonNode> run(RunContext run, String name, Skill<I, O> skill, Flow<I, O> flow, I input) {
        try {
            return Interception.asJson(skill, SkillResult.success(skill.spec(), run.call(name, flow, input)));
        } catch (StepFailedException failed) {
            if (run.hasWritten(name) || run.hasAsked(name)) {
                // As a result this would say that nothing was done, and invite the same writes again.
                throw new HarnessException(
                        "FLOW_FAILED",
                        "\"" + skill.spec().name() + "\" failed after it had written or asked; a resume carries it on. "
                                + failed.getMessage(),
                        failed);
            }
            return SkillResult.<JsonNode>failure(skill.spec(), failed.code(), failed.detail())
                    .failedAt(failed.path());
        }
    }
}
