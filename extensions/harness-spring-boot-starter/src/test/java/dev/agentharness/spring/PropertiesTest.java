package dev.agentharness.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.agentharness.config.Models;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.ChatModel;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;

class PropertiesTest {
    @TempDir
    Path folder;

    private ApplicationContextRunner app() throws IOException {
        var yaml = new YamlPropertySourceLoader()
                .load("routes", new ClassPathResource("routes.yaml"))
                .get(0);
        return Apps.in(folder)
                .withInitializer(
                        context -> context.getEnvironment().getPropertySources().addLast(yaml));
    }

    @Test
    void modelsAndRoutesComeFromYamlAndTheEnvironmentWithoutCel() throws IOException {
        assertThatThrownBy(() -> Class.forName("dev.cel.runtime.CelRuntime"))
                .isInstanceOf(ClassNotFoundException.class);
        try (LoopbackModel server = new LoopbackModel()) {
            server.fails(401, "No");
            server.fails(401, "No");
            server.streams("stop", "Hello");
            var variables = new SystemEnvironmentPropertySource(
                    StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME,
                    Map.of(
                            "EAST_URL",
                            server.url(),
                            "WEST_URL",
                            server.url(),
                            "LOCAL_URL",
                            server.url(),
                            "MODEL_KEY",
                            "k",
                            "HARNESS_MODELS_STANDBY_MODEL",
                            "other"));
            app().withInitializer(context ->
                            context.getEnvironment().getPropertySources().addFirst(variables))
                    .run(context -> {
                        assertThat(context.getBean(ChatModel.class).chat("Hi").model())
                                .isEqualTo("standby");
                        assertThat(context.getBean(Models.class).names())
                                .containsExactlyInAnyOrder("usual", "east", "west", "standby");
                        JsonNode sent = server.requests.get(2);
                        assertThat(sent.get("model").asString()).isEqualTo("other");
                        assertThat(sent.toString()).contains("\"top_k\":20", "\"max_tokens\":2000");
                    });
        }
    }

    @Test
    void anUnsetPlaceholderIsNotSentAsTheKey() {
        Apps.in(folder)
                .withPropertyValues("harness.models.a.api-key=${NOT_SET_ANYWHERE}")
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining("NOT_SET_ANYWHERE"));
    }

    @Test
    void aMisspeltKeyIsNamedWithoutItsValue() {
        Apps.in(folder)
                .withPropertyValues("harness.models.a.model=m", "harness.models.a.api-kye=secret")
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessage("Unknown properties: [harness.models.a.api-kye]"));
    }

    @Test
    void aChoiceOfModelsNeedsADefault() {
        var app = Apps.in(folder)
                .withPropertyValues(
                        "harness.models.a.protocol=openai-chat",
                        "harness.models.a.model=m",
                        "harness.models.a.base-url=http://127.0.0.1:1");
        app.withPropertyValues("harness.routes.r=a")
                .run(context -> assertThatThrownBy(() -> context.getBean(ChatModel.class))
                        .hasMessageContaining("Set harness.router.default"));
        app.withPropertyValues("harness.routes.r=a, b")
                .run(context ->
                        assertThat(context).getFailure().hasMessageContaining("routes.r.1: unknown model \"b\""));
    }

    @Test
    void thePropertiesHaveTheKeysOfADefinitionFile() throws IOException {
        JsonNode schema = resource("dev/agentharness/config/definitions.schema.json");
        assertSameKeys(ModelProperties.class, schema.at("/$defs/model"), schema);
        assertSameKeys(RouterProperties.class, schema.at("/$defs/router"), schema);
    }

    private static void assertSameKeys(Class<?> type, JsonNode rule, JsonNode schema) {
        JsonNode keys =
                (rule.has("$ref") ? schema.at(rule.get("$ref").asString().substring(1)) : rule).path("properties");
        List<String> names = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            JsonProperty renamed = component.getAccessor().getAnnotation(JsonProperty.class);
            names.add(renamed == null ? component.getName() : renamed.value());
            if (component.getType().isRecord()) {
                assertSameKeys(component.getType(), keys.path(component.getName()), schema);
            }
        }
        assertThat(names).containsExactlyInAnyOrderElementsOf(keys.propertyNames());
    }

    @Test
    void editorsGetMetadata() throws IOException {
        assertThat(resource("META-INF/spring-configuration-metadata.json").get("properties"))
                .allMatch(property -> property.has("description"))
                .extracting(property -> property.get("name").asString())
                .contains(
                        "harness.models",
                        "harness.drain-timeout",
                        "harness.router.default",
                        "harness.router.retry.attempts");
    }

    private static JsonNode resource(String path) throws IOException {
        return Json.parse(new ClassPathResource(path).getContentAsString(UTF_8));
    }
}
