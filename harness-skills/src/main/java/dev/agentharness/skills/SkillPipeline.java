package dev.agentharness.skills;

import dev.agentharness.core.Flow;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.json.JsonType;
import java.util.function.Function;

/**
 * A fixed chain of skills, each given what the one before returned. It is a flow, and fails with the code of the first
 * skill that fails; a resume goes on from that skill. Immutable.
 *
 * @param <I> what the first skill takes
 * @param <O> what the last returns
 */
public final class SkillPipeline<I, O> implements Flow<I, O> {
    private final String name;
    private final JsonType<I> inputType;
    private final JsonType<O> outputType;
    private final Flow.Body<I, O> body;
    private final int length;

    private SkillPipeline(
            String name, JsonType<I> inputType, JsonType<O> outputType, Flow.Body<I, O> body, int length) {
        this.name = name;
        this.inputType = inputType;
        this.outputType = outputType;
        this.body = body;
        this.length = length;
    }

    public static <I, O> SkillPipeline<I, O> of(String name, Skill<I, O> first) {
        return new SkillPipeline<I, I>(name, first.inputType(), first.inputType(), (input, run) -> input, 0)
                .then(first);
    }

    public <T> SkillPipeline<I, T> then(Skill<O, T> next) {
        return then(value -> value, next);
    }

    /** {@code adapter} turns the result so far into the next skill's input. It must not write. */
    public <M, T> SkillPipeline<I, T> then(Function<O, M> adapter, Skill<M, T> next) {
        String step = (length + 1) + "-" + next.spec().name();
        return new SkillPipeline<>(
                name,
                inputType,
                next.outputType(),
                (input, run) -> SkillCaller.call(run, step, next, adapter.apply(body.run(input, run)))
                        .orThrow(),
                length + 1);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public JsonType<I> inputType() {
        return inputType;
    }

    @Override
    public JsonType<O> outputType() {
        return outputType;
    }

    @Override
    public O run(I input, RunContext run) throws Exception {
        return body.run(input, run);
    }
}
