package dev.agentharness.skills;

import dev.agentharness.core.Effect;
import dev.agentharness.core.error.InvalidValueException;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.time.Duration;
import tools.jackson.databind.JavaType;

/**
 * The usual way to write a skill: give a {@link SkillSpec} and implement {@link #doExecute}. The input and output types
 * come from the type arguments, and the schema that a model sees comes from the input type.
 *
 * @param <I> the arguments: a record or a bean, with jakarta.validation constraints if you like
 * @param <O> the result
 */
public abstract class BaseSkill<I, O> implements Skill<I, O> {
    private final SkillSpec spec;
    private final JsonType<I> inputType;
    private final JsonType<O> outputType;

    @SuppressWarnings("unchecked") // These are the subclass's own type arguments.
    protected BaseSkill(SkillSpec spec) {
        JavaType[] arguments = Json.mapper().constructType(getClass()).findTypeParameters(BaseSkill.class);
        if (arguments.length != 2 || arguments[0].isJavaLangObject()) {
            throw new IllegalArgumentException(getClass().getName()
                    + " must name its types, as in \"extends BaseSkill<Reset, Done>\", or pass them to super(...).");
        }
        this.spec = spec;
        this.inputType = (JsonType<I>) JsonType.of(arguments[0]);
        this.outputType = (JsonType<O>) JsonType.of(arguments[1]);
    }

    /** For a subclass that is itself generic. */
    protected BaseSkill(SkillSpec spec, JsonType<I> inputType, JsonType<O> outputType) {
        this.spec = spec;
        this.inputType = inputType;
        this.outputType = outputType;
    }

    /**
     * Does the work. The input has been validated.
     *
     * @throws RefusedException to say that nothing was done; the model is told why
     * @throws Exception anything else is handled as the skill's {@link Effect} says
     */
    protected abstract O doExecute(I input, SkillContext context) throws Exception;

    /** Validates the input, times {@link #doExecute}, validates the output, and turns whatever happened into a result. */
    @Override
    public final SkillResult<O> execute(I input, SkillContext context) {
        long start = System.nanoTime();
        I valid;
        try {
            valid = validate(input);
        } catch (InvalidValueException e) {
            return SkillResult.invalidArguments(spec, e);
        }
        SkillResult<O> result;
        try {
            result = checked(doExecute(valid, context));
        } catch (RefusedException refusal) {
            result = SkillResult.failure(spec, refusal.code(), refusal.getMessage());
        } catch (Exception e) {
            result = SkillResult.unexpected(spec, e);
        }
        return context.annotate(result, Duration.ofNanos(System.nanoTime() - start));
    }

    O validateOutput(O output) {
        return outputType.validate(output);
    }

    private SkillResult<O> checked(O output) {
        try {
            return SkillResult.success(spec, validateOutput(output));
        } catch (InvalidValueException e) {
            return SkillResult.badOutput(spec, "Its result is invalid: " + e.getMessage());
        }
    }

    @Override
    public final SkillSpec spec() {
        return spec;
    }

    @Override
    public final JsonType<I> inputType() {
        return inputType;
    }

    @Override
    public final JsonType<O> outputType() {
        return outputType;
    }
}
