package dev.agentharness.skills;

import dev.agentharness.core.StepContext;
import dev.agentharness.core.json.Sensitive;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** One attempt at a skill, as an interceptor sees it. */
public final class SkillCall {
    private final SkillSpec spec;
    private final Supplier<JsonNode> arguments;
    private final StepContext step;

    SkillCall(SkillSpec spec, Supplier<JsonNode> arguments, StepContext step) {
        this.spec = spec;
        this.arguments = arguments;
        this.step = step;
    }

    public SkillSpec spec() {
        return spec;
    }

    /** With {@link Sensitive} fields masked. A missing node if they were not valid, since then nothing can be masked. */
    public JsonNode arguments() {
        return arguments.get();
    }

    /** The run, the caller and the key. */
    public StepContext step() {
        return step;
    }

    /** The result with which to turn the call away. */
    public SkillResult<JsonNode> refuse(String code, String message) {
        return SkillResult.failure(spec, code, message);
    }
}
