package dev.agentharness.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.json.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The packaged jar in a child process, under the C locale. */
class JarTest extends Workplace {
    private static final Path JAR = Path.of("target/harness.jar").toAbsolutePath();

    @Test
    void runsTheSampleWithOnlyProgressOnStandardError() throws Exception {

        Printed printed = jar("run '" + GREETER + "' greeter --input 'héllo 你好 🙂' --id a")
                .exited(0);
        assertThat(printed.out()).isEqualTo("You said héllo 你好 🙂\n");
        assertThat(printed.err().lines().skip(1)).isNotEmpty().allMatch(line -> line.matches("\\d+ [A-Z_]+.*"));
        jar("runs show b").refused(1, "no run \"b\"");
    }

    @Test
    void answersAWaitingRunWithTheCommandThatItPrints() throws Exception {
        Printed waiting = jar("run '" + DESK + "' review --input '{\"draft\": \"Hello\"}' --skills skills")
                .exited(3);
        assertThat(waiting.out()).isEmpty();
        String advised =
                waiting.err().substring(waiting.err().indexOf("runs answer")).replace("VALUE", "Fine");
        Printed answered = jar(advised).exited(0);
        assertThat(answered.json().get("reply").asString()).isEqualTo("Fine");
        assertThat(answered.err().lines()).allMatch(line -> line.matches("\\d+ [A-Z_]+.*"));
    }

    @Test
    void whatASkillFromAJarPrintsIsNotTheAnswer() throws Exception {
        Printed paid = jar("run '" + DESK
                        + "' pay --input '{\"order\": \"1\"}' --skills skills --user ann --role cashier")
                .exited(0);
        assertThat(paid.json().get("receipt").asString()).startsWith("paid by ann");
        assertThat(paid.err()).contains("printed by a skill");
    }

    @Test
    void theConsoleServesItsPageAndCarriesRunsOn() throws Exception {
        runs("answer", waiting("w"), "Fine").exited(0);
        Process console = start("console --file '" + DESK + "' --skills skills --port 0 --json");
        try {
            while (!Files.readString(folder.resolve("out")).endsWith("\n")
                    || !runs("show", "w").out().contains("COMPLETED")) {
                assertThat(console.waitFor(100, TimeUnit.MILLISECONDS))
                        .as(Files.readString(folder.resolve("err")))
                        .isFalse();
            }
            JsonNode printed = Json.parse(Files.readString(folder.resolve("out")));
            URI page = URI.create(printed.get("url").asString());
            String token = printed.get("token").asString();
            assertThat(get(page.resolve("/api/runs"), token).body()).contains("review", "COMPLETED");
            assertThat(get(page.resolve("/api/runs"), "wrong").statusCode()).isEqualTo(401);
            assertThat(get(page, token).body()).containsIgnoringCase("<!doctype html>");
            console.destroy();
            console.waitFor();
            assertThat(folder.resolve("err")).isEmptyFile();
        } finally {
            console.destroyForcibly();
        }
    }

    private static HttpResponse<String> get(URI uri, String token) throws Exception {
        return HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(uri)
                                .header("Authorization", "Bearer " + token)
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    @Test
    void holdsNoTestFramework() throws IOException {
        try (ZipFile zip = new ZipFile(JAR.toFile())) {
            assertThat(zip.stream().map(ZipEntry::getName).filter(name -> name.startsWith("org/junit")))
                    .isEmpty();
        }
    }

    private Printed jar(String arguments) throws Exception {
        Process process = start(arguments);
        try {
            return new Printed(
                    process.waitFor(),
                    Files.readString(folder.resolve("out")),
                    Files.readString(folder.resolve("err")));
        } finally {
            process.destroyForcibly();
        }
    }

    /** Through a script, so that this JVM's own locale does not change the arguments. */
    private Process start(String arguments) throws IOException {
        Path script = Files.writeString(folder.resolve("command.sh"), "exec \"$1\" -jar \"$2\" " + arguments);
        ProcessBuilder builder = new ProcessBuilder(
                        "/bin/sh",
                        script.toString(),
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        JAR.toString())
                .directory(folder.toFile())
                .redirectOutput(folder.resolve("out").toFile())
                .redirectError(folder.resolve("err").toFile());
        builder.environment().clear();
        builder.environment().put("LC_ALL", "C");
        builder.environment().putAll(model.environment());
        return builder.start();
    }
}
