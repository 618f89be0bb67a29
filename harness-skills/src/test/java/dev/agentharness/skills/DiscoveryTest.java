package dev.agentharness.skills;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiscoveryTest {
    @TempDir
    Path folder;

    @Test
    void theThreadsOwnClassLoaderDoesNotMatter() {
        CompletableFuture<SkillRegistry> found = CompletableFuture.supplyAsync(() -> SkillRegistry.discover(), task -> {
            Thread pooled = new Thread(task);
            pooled.setContextClassLoader(ClassLoader.getPlatformClassLoader());
            pooled.start();
        });

        assertThat(found.join().find("reset_password")).isPresent();
    }

    @Test
    void jarsInAFolderAreDiscoveredAndWhatIsBrokenHidesNothing() throws IOException {
        String source =
                "public class %s extends dev.agentharness.skills.BaseSkill<java.util.Map<String, String>, String> {"
                        + " public %<s() { super(dev.agentharness.skills.SkillSpec.of(\"%s\", \"\", dev.agentharness.core.Effect.READ_ONLY)); }"
                        + " protected String doExecute(java.util.Map<String, String> in, dev.agentharness.skills.SkillContext c) { return \"\"; } }";
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(folder.resolve("skills.jar")))) {
            for (Map.Entry<String, String> skill :
                    Map.of("Good", "from_jar", "Bad", "no spaces allowed").entrySet()) {
                Path file = Files.writeString(
                        folder.resolve(skill.getKey() + ".java"), source.formatted(skill.getKey(), skill.getValue()));
                assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", file.toString()))
                        .isZero();
                jar.putNextEntry(new JarEntry(skill.getKey() + ".class"));
                Files.copy(folder.resolve(skill.getKey() + ".class"), jar);
            }
            jar.putNextEntry(new JarEntry("META-INF/services/" + Skill.class.getName()));
            jar.write("Missing\nBad\nGood\n".getBytes(UTF_8));
        }
        Files.writeString(folder.resolve("broken.jar"), "not a jar");

        SkillRegistry registry = SkillRegistry.discover(getClass().getClassLoader(), folder);

        assertThat(registry.skills())
                .extracting(skill -> skill.spec().name())
                .containsExactly("from_jar", "reset_password");
        assertThat(registry.report().toString())
                .contains(
                        "broken.jar: it is not a readable jar",
                        "Missing not found",
                        "no white space",
                        "Good: loaded from_jar");
    }
}
