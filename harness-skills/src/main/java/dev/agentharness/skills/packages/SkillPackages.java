package dev.agentharness.skills.packages;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Effect;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.skills.sandbox.Sandbox;
import jakarta.validation.constraints.NotBlank;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The packages in a folder, offered to a model in three stages: it sees every description, reads the instructions of
 * those that it needs, and then their files.
 */
public final class SkillPackages {
    private static final Logger log = LoggerFactory.getLogger(SkillPackages.class);

    record Wanted(
            @NotBlank @JsonPropertyDescription("The skill's name")
            String name,

            @JsonPropertyDescription("One of its files; leave out to get its instructions") @Nullable
            String file) {}

    private final Sandbox sandbox;
    private final Map<String, SkillPackage> packages = new TreeMap<>();
    private final List<String> problems = new ArrayList<>();

    private SkillPackages(Sandbox sandbox) {
        this.sandbox = sandbox;
    }

    /** With scripts run in {@link Sandbox#bubblewrap()}. */
    public static SkillPackages load(Path folder) {
        return load(folder, Sandbox.bubblewrap());
    }

    /** Checks every package and runs none of their code. One with a mistake is left out, logged, and in {@link #problems()}. */
    public static SkillPackages load(Path folder, Sandbox sandbox) {
        SkillPackages loaded = new SkillPackages(sandbox);
        try (Stream<Path> children = Files.list(folder)) {
            Path real = folder.toRealPath();
            children.filter(child -> !Files.isRegularFile(child)
                            && !String.valueOf(child.getFileName()).startsWith("."))
                    .sorted()
                    .forEach(child -> loaded.add(real, child));
        } catch (IOException e) {
            loaded.problems.add(folder + ": cannot be read: " + e);
        }
        loaded.problems.forEach(problem -> log.warn("Skill package: {}", problem));
        return loaded;
    }

    private void add(Path folder, Path child) {
        try {
            if (!child.toRealPath().startsWith(folder)) {
                throw new PackageException(child, "is a link that leaves " + folder);
            }
            // Listing it tells a folder that cannot be read from one that has no SKILL.md.
            if (child.toFile().list() == null) {
                throw new PackageException(child, "cannot be read");
            }
            SkillPackage found = SkillPackage.load(child);
            packages.put(found.name(), found);
            found.manifest.command().stream()
                    .limit(1)
                    .flatMap(interpreter -> sandbox.whyNot(interpreter).stream())
                    .forEach(why -> problems.add(child.resolve(Manifest.FILE) + ": its script cannot run. " + why));
        } catch (PackageException e) {
            problems.add(e.getMessage());
        } catch (IOException e) {
            problems.add(child + ": cannot be read: " + e);
        }
    }

    public List<SkillPackage> packages() {
        return List.copyOf(packages.values());
    }

    /** Unreadable folders, mistakes with file and line, and missing interpreters. */
    public List<String> problems() {
        return List.copyOf(problems);
    }

    /** For an agent: {@code read_skill}, whose description lists the packages, and a skill for each entry script. */
    public List<Skill<?, ?>> skills() {
        if (packages.isEmpty()) {
            return List.of();
        }
        String catalogue = packages.values().stream()
                .map(each -> "\n- " + each.name() + ": " + each.description())
                .collect(Collectors.joining());
        List<Skill<?, ?>> skills = new ArrayList<>();
        skills.add(Skill.of(
                SkillSpec.of(
                        "read_skill",
                        "Reads the instructions or a file of one of these skills. Read its instructions before a task that a skill fits."
                                + catalogue,
                        Effect.READ_ONLY),
                Wanted.class,
                String.class,
                (wanted, context) -> read(wanted)));
        packages.values().stream()
                .filter(each -> !each.manifest.command().isEmpty())
                .forEach(each -> skills.add(ScriptSkill.of(each, sandbox)));
        return List.copyOf(skills);
    }

    private String read(Wanted wanted) throws IOException {
        SkillPackage source = packages.get(wanted.name());
        if (source == null) {
            throw new RefusedException("There is no skill \"" + wanted.name() + "\". There are: "
                    + String.join(", ", packages.keySet()) + ".");
        }
        try {
            if (wanted.file() != null && !wanted.file().isBlank()) {
                return source.readFile(wanted.file());
            }
            List<String> files = source.files().stream()
                    .filter(file -> !file.equals(SkillPackage.FILE))
                    .limit(200)
                    .toList();
            return source.body() + (files.isEmpty() ? "" : "\n\nIts files: " + String.join(", ", files));
        } catch (PackageException e) {
            // The model has no business knowing where the package lies.
            throw new RefusedException(e.getMessage().replace(source.root().toString(), source.name()));
        }
    }
}
