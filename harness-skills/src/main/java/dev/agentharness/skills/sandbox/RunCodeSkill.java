package dev.agentharness.skills.sandbox;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Effect;
import dev.agentharness.skills.BaseSkill;
import dev.agentharness.skills.SkillContext;
import dev.agentharness.skills.SkillSpec;
import jakarta.validation.constraints.NotBlank;
import java.io.IOException;
import java.util.List;

/** Lets a model run a program of its own. A program that fails is a result, so that the model can mend it. */
public final class RunCodeSkill extends BaseSkill<RunCodeSkill.Program, Sandbox.Outcome> {
    /** The skill's arguments. */
    public record Program(
            @NotBlank @JsonPropertyDescription("The whole program. Print what you want to see.")
            String code) {}

    private final Sandbox sandbox;
    private final List<String> interpreter;

    /** {@code interpreter} is a command that reads a program from its standard input. */
    public RunCodeSkill(String name, String language, List<String> interpreter, Sandbox sandbox) {
        super(SkillSpec.of(
                name,
                "Runs a " + language + " program, with nothing kept between calls"
                        + (sandbox.isolates() ? " and no network." : "."),
                sandbox.isolates() ? Effect.READ_ONLY : Effect.AT_MOST_ONCE));
        this.sandbox = sandbox;
        this.interpreter = List.copyOf(interpreter);
    }

    /** The skill {@code run_python}. */
    public static RunCodeSkill python(Sandbox sandbox) {
        return new RunCodeSkill("run_python", "Python 3", List.of("python3", "-I", "-u", "-"), sandbox);
    }

    @Override
    protected Sandbox.Outcome doExecute(Program program, SkillContext context)
            throws IOException, InterruptedException {
        return sandbox.run(Sandbox.Job.of(interpreter, program.code()));
    }
}
