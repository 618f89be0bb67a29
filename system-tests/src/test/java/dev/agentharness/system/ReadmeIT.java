package dev.agentharness.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Builds the README's first example as a user would: in a project of its own, against the installed jars. */
class ReadmeIT {
    @TempDir
    Path project;

    private static String block(String language) throws IOException {
        Matcher block = Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../README.md")));
        assertThat(block.find()).isTrue();
        return block.group(1);
    }

    @Test
    void theFirstExampleRunsWithOneDependency() throws Exception {
        Files.writeString(
                Files.createDirectories(project.resolve("src/main/java")).resolve("Hello.java"), block("java"));
        Files.writeString(project.resolve("pom.xml"), """
                <project>
                  <modelVersion>4.0.0</modelVersion>
                  <groupId>example</groupId><artifactId>hello</artifactId><version>1</version>
                  <properties><maven.compiler.release>17</maven.compiler.release></properties>
                  <dependencies>%s</dependencies>
                  <build><plugins>
                    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.16.0</version></plugin>
                    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.5.0</version></plugin>
                    <plugin><groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId><version>3.6.4</version></plugin>
                  </plugins></build>
                </project>
                """.formatted(block("xml")));
        AtomicInteger turns = new AtomicInteger();
        try (ModelServer server = new ModelServer(request -> {
            turns.incrementAndGet();
            JsonNode last = request.get("messages").get(request.get("messages").size() - 1);
            return last.has("tool_call_id")
                    ? Json.object()
                            .put(
                                    "content",
                                    "The skill said " + last.get("content").asString())
                    : Json.parse(
                            "{\"tool_calls\":[{\"id\":\"1\",\"function\":{\"name\":\"reset_password\",\"arguments\":\"{\\\"user\\\":\\\"ann\\\"}\"}}]}");
        })) {
            assertThat(run(server)).contains("Resetting ann", "The skill said {\"ticket\":\"IT-1\"}");
            assertThat(run(server)).contains("The skill said").doesNotContain("Resetting");
            assertThat(turns).hasValue(2);
        }
    }

    private String run(ModelServer server) throws Exception {
        ProcessBuilder maven = new ProcessBuilder("mvn", "-q", "-B", "compile", "exec:java", "-Dexec.mainClass=Hello")
                .directory(project.toFile())
                .redirectErrorStream(true);
        maven.environment()
                .putAll(Map.of(
                        "OPENAI_BASE_URL", server.url(), "OPENAI_API_KEY", "secret-key", "OPENAI_MODEL", "test"));
        Process process = maven.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        assertThat(output).as("no thread may outlive the runtime").doesNotContain("WARNING] thread");
        return output;
    }
}
