package dev.agentharness.cli;

import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.packages.SkillPackage;
import dev.agentharness.skills.packages.SkillPackages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --skills} option. */
final class SkillFolder {
    /** What a folder holds. A problem hides no other skill. */
    record Contents(SkillRegistry registry, List<SkillPackage> packages, List<String> problems) {}

    @Option(
            names = "--skills",
            paramLabel = "DIR",
            description = "A folder of skill jars and packages. Jars run with your rights.")
    @Nullable
    Path folder;

    private List<Skill<?, ?>> loaded = List.of();

    /** The names of the secret arguments of the skills that were loaded. */
    Set<String> sensitiveNames() {
        return loaded.stream().flatMap(skill -> skill.sensitiveNames().stream()).collect(Collectors.toSet());
    }

    SkillRegistry load(Terminal terminal) {
        if (folder == null) {
            return SkillRegistry.of(List.of());
        }
        Contents contents = read(folder);
        contents.problems().forEach(problem -> terminal.note("warning: " + problem));
        loaded = List.copyOf(contents.registry().skills());
        return contents.registry();
    }

    static Contents read(Path folder) {
        if (!Files.isDirectory(folder)) {
            throw new CommandException("There is no folder " + folder + ".");
        }
        SkillRegistry jars = SkillRegistry.discover(SkillFolder.class.getClassLoader(), folder);
        SkillPackages packages = SkillPackages.load(folder);
        Stream<String> jarProblems = jars.report().stream()
                .filter(finding -> finding.problem().isPresent())
                .map(Object::toString);
        return new Contents(
                jars.addAll(packages.skills()),
                packages.packages(),
                Stream.concat(jarProblems, packages.problems().stream()).toList());
    }
}
