package dev.agentharness.skills;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One search for skills through {@link ServiceLoader}. */
final class Discovery {
    private static final Logger log = LoggerFactory.getLogger(Discovery.class);

    /** A service loader that cannot get past an error would otherwise report it for ever. */
    private static final int MAX_FINDINGS = 10_000;

    private final List<Skill<?, ?>> found = new ArrayList<>();
    private final List<SkillRegistry.Finding> report = new ArrayList<>();

    SkillRegistry load(ClassLoader parent, Path folder) {
        List<URL> jars = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.filter(each -> each.toString().endsWith(".jar"))
                    .sorted()
                    .toList()) {
                // A class loader passes over a broken jar without a word.
                try (JarFile jar = new JarFile(file.toFile())) {
                    jars.add(Path.of(jar.getName()).toUri().toURL());
                } catch (IOException e) {
                    problem(file.toString(), "it is not a readable jar: " + e.getMessage());
                }
            }
        } catch (IOException e) {
            throw new IllegalArgumentException("Cannot read the folder of skill jars: " + e, e);
        }
        // One loader for all, so that a skill's libraries can lie beside it. It stays open for the skills' sake.
        return load(new URLClassLoader(jars.toArray(URL[]::new), parent));
    }

    SkillRegistry load(ClassLoader loader) {
        Iterator<?> providers = ServiceLoader.load(Skill.class, loader).iterator();
        while (report.size() < MAX_FINDINGS) {
            try {
                if (!providers.hasNext()) {
                    break;
                }
                Skill<?, ?> skill = (Skill<?, ?>) providers.next();
                report.add(new SkillRegistry.Finding(
                        skill.getClass().getName(), Optional.of(skill.spec().name()), Optional.empty()));
                found.add(skill);
            } catch (ServiceConfigurationError | LinkageError e) {
                problem(
                        "META-INF/services/" + Skill.class.getName(),
                        e + (e.getCause() == null ? "" : ": " + e.getCause()));
            }
        }
        found.sort(Comparator.comparing(skill -> skill.spec().name()));
        log.info(
                "Discovered the skills {}",
                found.stream().map(skill -> skill.spec().name()).toList());
        return new SkillRegistry(found, report);
    }

    private void problem(String source, String problem) {
        log.warn("A skill did not load from {}: {}", source, problem);
        report.add(new SkillRegistry.Finding(source, Optional.empty(), Optional.of(problem)));
    }
}
