package dev.agentharness.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunResult;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ModelsTest {
    private static final String FILE = """
            models:
              main:
                protocol: openai-chat
                baseUrl: ${MODEL_URL}
                apiKey: ${MODEL_KEY:-unused}
                model: ${MODEL}
              spare: {protocol: openai-chat, baseUrl: "${MODEL_URL}", apiKey: literal-key-5, model: small}
            routes:
              safe: [main, spare]
            router:
              retry: {attempts: 1}
            agents:
              greeter: {model: main, instructions: "Keep $${HOME} and ${task.field}."}
              careful: {model: safe}
            """;

    @TempDir
    Path folder;

    @Test
    void settingsPromptsAndPricesReachTheCall() throws IOException {
        try (ModelServer server = new ModelServer();
                Definitions definitions = Samples.loader()
                        .environment(Map.of("URL", server.url(), "KEY", ""))
                        .load(Samples.resource("everything.yaml"));
                HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            RunResult<String> result = runtime.run(definitions.flow("greeter", String.class, String.class), "Hello");
            assertThat(result.output()).isEqualTo("from big");
            assertThat(result.spend().cost().orElseThrow()).isEqualByComparingTo("0.003");
            assertThat(server.keys).containsExactly("Bearer unused");
            JsonNode sent = server.requests.get(0);
            assertThat(sent.at("/messages/0/content").asString()).isEqualTo("You work for Müller 株式会社.\nBe brief.\n");
            assertThat(Stream.of("/temperature", "/top_p", "/max_tokens", "/seed", "/stop/0", "/tools/0/function/name")
                            .map(at -> sent.at(at).asString()))
                    .containsExactly("0.7", "0.9", "500", "7", "STOP", "shout");
        }
    }

    @Test
    void noValueFromTheEnvironmentIsStoredEvenWhenCallsFail() throws IOException {
        ModelServer server = new ModelServer();
        Map<String, String> environment =
                Map.of("MODEL_URL", server.url(), "MODEL_KEY", "key-of-the-desk", "MODEL", "gone-private-model");
        try (Definitions definitions = Samples.loader().environment(environment).load(Samples.write(folder, FILE));
                HarnessRuntime runtime = HarnessRuntime.open(folder.resolve("runs.db"))) {
            Flow<String, String> greeter = definitions.flow("greeter", String.class, String.class);
            try (server) {
                assertThat(runtime.run(definitions.flow("careful", String.class, String.class), "Hi")
                                .output())
                        .isEqualTo("from small");
                assertThatThrownBy(runtime.run(greeter, "Hi")::output)
                        .hasMessageContainingAll("${MODEL_URL}", "no ${MODEL} at");
            }
            assertThatThrownBy(runtime.run(greeter, "Hi")::output).hasMessageContaining("${MODEL_URL}");
            assertThat(server.keys).contains("Bearer key-of-the-desk", "Bearer literal-key-5");
            assertThat(definitions.models().router().orElseThrow().spendByModel())
                    .containsKey("spare");
        }
        assertThat(new String(Files.readAllBytes(folder.resolve("runs.db")), StandardCharsets.ISO_8859_1))
                .contains("Keep ${HOME} and ${task.field}.")
                .doesNotContain("key-of-the-desk", "gone-private-model", "private-path", "127.0.0.1", "literal-key-5");
    }

    @Test
    void noValueFromTheEnvironmentIsInAMistake() throws IOException {
        for (String key : List.of("baseUrl", "proxy", "streaming", "provider", "idleTimeout")) {
            Path file = Samples.write(
                    folder, "models:\n  m:\n    protocol: openai-chat\n    model: m\n    " + key + ": ${S}");
            assertThatThrownBy(() -> Samples.loader()
                            .environment(Map.of("S", "hunter2?x"))
                            .load(file))
                    .isInstanceOf(DefinitionException.class)
                    .hasMessageContaining("${S}")
                    .hasMessageNotContaining("hunter2")
                    .hasNoCause();
        }
    }

    @Test
    void modelsComeFromATreeOfTextAndShareOneRouter() throws IOException {
        try (ModelServer server = new ModelServer()) {
            Function<String, Object> model = id -> Map.of(
                    "protocol",
                    "openai-chat",
                    "baseUrl",
                    server.url(),
                    "model",
                    id,
                    "streaming",
                    "false",
                    "settings",
                    Map.of("maxOutputTokens", "9"));
            try (Models models = Models.of(
                    "application.yaml",
                    Map.of(
                            "models",
                            Map.of("a", model.apply("one"), "b", model.apply("two")),
                            "router",
                            Map.of("cache", Map.of("timeToLive", "1m", "maxTokens", "9999"))))) {
                assertThat(Stream.of("a", "b", "a")
                                .map(name -> models.get(name)
                                        .chat(
                                                ChatRequest.of(Message.user("Hi")),
                                                CallContext.onText(text -> {}, () -> {}))
                                        .text()))
                        .containsExactly("from one", "from two", "from one");
                assertThat(server.requests).hasSize(2);
                assertThat(models.get("a").spendByModel()).containsOnlyKeys("a", "b");
            }
        }
        assertThatThrownBy(() -> Models.of("application.yaml", Map.of("route", Map.of())))
                .hasMessageStartingWith("application.yaml: route: unknown key \"route\"; the nearest is \"routes\"");
    }

    @Test
    void aFileWithNoExpressionNeverLoadsCel() throws Exception {
        List<URL> withoutCel = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.isEmpty() && !Path.of(entry).toUri().toString().contains("/dev/cel/")) {
                withoutCel.add(Path.of(entry).toUri().toURL());
            }
        }
        try (URLClassLoader classes =
                new URLClassLoader(withoutCel.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThatThrownBy(() -> classes.loadClass("dev.cel.bundle.Cel"))
                    .isInstanceOf(ClassNotFoundException.class);
            Object loader = classes.loadClass(Definitions.class.getName())
                    .getMethod("loader")
                    .invoke(null);
            loader.getClass()
                    .getMethod("environment", Map.class)
                    .invoke(loader, Map.of("MODEL_URL", "http://127.0.0.1:1", "MODEL", "m"));
            try (AutoCloseable loaded = (AutoCloseable)
                    loader.getClass().getMethod("load", Path.class).invoke(loader, Samples.write(folder, FILE))) {
                assertThat(loaded.getClass().getMethod("names").invoke(loaded))
                        .isEqualTo(List.of("greeter", "careful"));
            }
        }
    }
}
