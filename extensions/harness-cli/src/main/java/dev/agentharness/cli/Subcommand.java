package dev.agentharness.cli;

import dev.agentharness.config.Definitions;
import dev.agentharness.skills.SkillRegistry;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that does something, and returns its exit code. */
abstract class Subcommand implements Callable<Integer> {
    @Spec
    @Nullable
    CommandSpec spec;

    final Terminal terminal() {
        return root().terminal;
    }

    /** Loads a definition file, with the skills of a folder if there is one. */
    final Definitions load(Path file, SkillFolder skills) {
        return load(file, skills.load(terminal()));
    }

    final Definitions load(Path file, SkillRegistry skills) {
        return Definitions.loader()
                .environment(root().environment)
                .skills(skills)
                .load(file);
    }

    private Harness root() {
        return (Harness) Objects.requireNonNull(spec).root().userObject();
    }
}
