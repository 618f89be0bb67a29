package dev.agentharness.skills;

import dev.agentharness.core.Flow;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Another skill with more policies. */
record AdaptedSkill<I, O>(
        Skill<I, O> skill,
        SkillSpec spec,
        Predicate<I> approval,
        List<SkillInterceptor> interceptors,
        Optional<Skill<I, O>> fallback)
        implements Skill<I, O> {
    static <I, O> AdaptedSkill<I, O> of(Skill<I, O> skill) {
        return new AdaptedSkill<>(skill, skill.spec(), skill::needsApproval, skill.interceptors(), skill.fallback());
    }

    AdaptedSkill<I, O> intercepted(List<SkillInterceptor> outer) {
        return new AdaptedSkill<>(
                skill,
                spec,
                approval,
                Stream.concat(outer.stream(), interceptors.stream()).toList(),
                fallback);
    }

    AdaptedSkill<I, O> approvedIf(Predicate<I> rule) {
        return new AdaptedSkill<>(skill, spec, approval.or(rule), interceptors, fallback);
    }

    AdaptedSkill<I, O> fallingBackTo(Skill<I, O> other) {
        return new AdaptedSkill<>(
                skill,
                spec,
                approval,
                interceptors,
                Optional.of(fallback.map(first -> first.withFallback(other)).orElse(other)));
    }

    AdaptedSkill<I, O> described(SkillSpec other) {
        return new AdaptedSkill<>(skill, other, approval, interceptors, fallback);
    }

    @Override
    public boolean needsApproval(I input) {
        return spec.alwaysNeedsApproval() || approval.test(input);
    }

    @Override
    public JsonType<I> inputType() {
        return skill.inputType();
    }

    @Override
    public JsonType<O> outputType() {
        return skill.outputType();
    }

    @Override
    public JsonSchema inputSchema() {
        return skill.inputSchema();
    }

    @Override
    public JsonSchema outputSchema() {
        return skill.outputSchema();
    }

    @Override
    public I validate(@Nullable I input) {
        return skill.validate(input);
    }

    @Override
    public JsonNode masked(I input) {
        return skill.masked(input);
    }

    @Override
    public Set<String> sensitiveNames() {
        return skill.sensitiveNames();
    }

    @Override
    public SkillResult<O> execute(I input, SkillContext context) {
        return skill.execute(input, context).namedAs(spec);
    }

    @Override
    public Resolution reconcile(I input, SkillContext context) throws Exception {
        return skill.reconcile(input, context);
    }

    @Override
    public Optional<Flow<I, O>> flow() {
        return skill.flow();
    }
}
