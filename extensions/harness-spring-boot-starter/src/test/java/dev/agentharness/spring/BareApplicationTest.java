package dev.agentharness.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import java.io.File;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;

/** A class loader's filter would hide the optional libraries from conditions alone, so this takes a JVM without them. */
class BareApplicationTest {
    @EnableAutoConfiguration
    public static class Bare {
        public static void main(String[] args) {
            try (var context = SpringApplication.run(Bare.class)) {
                Flow<String, String> flow = Flow.of("f", String.class, String.class, (in, run) -> in + " works");
                System.out.println(
                        context.getBean(HarnessRuntime.class).run(flow, "bare").output());
            }
        }
    }

    @Test
    void startsWithNoPropertyAndNoOptionalLibrary(@TempDir Path folder) throws Exception {
        Pattern optional =
                Pattern.compile("(spring-(ai|security|jdbc|tx|boot-health|boot-sql)|reactor)-[^/\\\\]*\\.jar$");
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(optional.asPredicate().negate())
                .collect(Collectors.joining(File.pathSeparator));
        assertThat(classPath).doesNotContain("spring-security-core");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        classPath,
                        Bare.class.getName())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)).contains("bare works");
        assertThat(process.waitFor()).isZero();
        assertThat(folder.resolve("harness.db")).exists();
    }
}
