package dev.agentharness.skills;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.json.JsonType;

/** A skill made from a lambda. */
class HandlerSkill<I, O> extends BaseSkill<I, O> {
    private final Handler<I, O> handler;

    HandlerSkill(SkillSpec spec, JsonType<I> input, JsonType<O> output, Handler<I, O> handler) {
        super(spec, input, output);
        this.handler = requireNonNull(handler, "handler");
    }

    @Override
    protected O doExecute(I input, SkillContext context) throws Exception {
        return handler.handle(input, context);
    }
}
