package dev.agentharness.skills;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.Sensitive;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;

class KindsOfSkillTest {
    record Page<T>(List<T> items, Optional<Instant> before) {}

    public static final class Filter {
        @Min(1)
        public int limit = 10;
    }

    static class Directory {
        @SkillMethod(description = "Finds people", effect = Effect.READ_ONLY, roles = "it")
        List<String> find(
                @NotBlank @JsonPropertyDescription("Part of a name") String name,
                Optional<Filter> filter,
                @Sensitive @Nullable String token,
                SkillContext context) {
            return List.of(
                    name,
                    "" + filter.orElse(new Filter()).limit,
                    context.caller().user());
        }

        @SkillMethod(name = "lock_account", description = "Locks", effect = Effect.IDEMPOTENT, approval = true)
        void lock(@Max(9) int days) {
            throw new RefusedException("Not for " + days + " days");
        }
    }

    private static final SkillContext ANN = SkillContext.standalone(Caller.of("", "ann"));

    private static <I> SkillResult<?> call(Skill<I, ?> skill, String arguments) {
        return skill.execute(skill.inputType().parse(arguments), ANN);
    }

    @Test
    void annotatedMethodsBecomeSkillsAlsoThroughASubclass() {
        List<Skill<?, ?>> skills = Skill.ofMethods(new Directory() {});

        assertThat(skills)
                .extracting(
                        skill -> skill.spec().name(),
                        skill -> skill.spec().roles(),
                        skill -> skill.spec().alwaysNeedsApproval())
                .containsExactly(tuple("find", Set.of("it"), false), tuple("lock_account", Set.of(), true));
        assertThat(skills.get(0).inputSchema().toString())
                .contains("Part of a name", "\"minLength\":1", "\"required\":[\"name\"]")
                .doesNotContain("context");
        assertThat(call(skills.get(0), "{\"name\":\"bo\",\"filter\":{\"limit\":\"3\"}}")
                        .orThrow())
                .isEqualTo(List.of("bo", "3", "ann"));
        assertThat(call(skills.get(0), "{\"name\":\" \"}").errorMessage()).contains("name: must not be blank");
        assertThat(call(skills.get(1), "{\"days\":10}").errorMessage()).contains("days");
        assertThat(call(skills.get(1), "{\"days\":2}").errorMessage()).isEqualTo("Not for 2 days");
    }

    @Test
    void genericsMapsAndBeansAreInputs() {
        SkillSpec spec = SkillSpec.of("s", "", Effect.READ_ONLY);
        var paged = Skill.of(
                spec,
                new TypeReference<Page<Filter>>() {},
                new TypeReference<Integer>() {},
                (page, context) -> page.items().get(0).limit);
        var mapped = Skill.of(
                spec,
                new TypeReference<Map<String, Duration>>() {},
                new TypeReference<Long>() {},
                (times, context) -> times.get("a").toSeconds());

        assertThat(paged.inputSchema()
                        .tree()
                        .at("/properties/items/items/properties/limit/minimum")
                        .asInt())
                .isEqualTo(1);
        assertThat(call(paged, "{\"items\":[{}],\"before\":\"2027-01-02T00:00:00Z\"}")
                        .value())
                .isEqualTo(10);
        assertThat(call(mapped, "{\"a\":\"PT1M\"}").value()).isEqualTo(60L);
    }

    @Test
    void aDeclaredOutputSchemaIsShownAndHeld() {
        JsonSchema counted = JsonSchema.parse("{\"type\":\"object\",\"required\":[\"count\"]}");
        Skill<JsonNode, JsonNode> echo = Skill.of(
                SkillSpec.of("echo", "", Effect.READ_ONLY), JsonSchema.parse("{}"), counted, (in, context) -> in);

        assertThat(echo.outputSchema()).isEqualTo(counted);
        assertThat(call(echo, "{}").errorMessage()).contains("count");
    }

    @Test
    void noRemoteReferenceIsFetched() throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            JsonSchema schema = JsonSchema.parse(
                    "{\"properties\":{\"a\":{\"$ref\":\"http://127.0.0.1:" + listener.getLocalPort() + "/s\"}}}");
            Skill<JsonNode, String> skill =
                    Skill.of(SkillSpec.of("s", "", Effect.READ_ONLY), schema, String.class, (in, context) -> "reached");

            assertThatThrownBy(() -> call(skill, "{\"a\":1}")).hasMessageContaining("Schema cannot be used");
            listener.setSoTimeout(50);
            assertThatThrownBy(listener::accept).isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void aMethodsSensitiveParameterStaysOutOfTheJournal() {
        Skill<JsonNode, Object> find =
                (Skill<JsonNode, Object>) Skill.ofMethods(new Directory()).get(0);
        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            runtime.run(
                            Flow.of(
                                    "f",
                                    String.class,
                                    Object.class,
                                    (in, run) -> SkillCaller.call(
                                                    run,
                                                    "c",
                                                    find,
                                                    Json.object()
                                                            .put("name", "bo")
                                                            .put("token", "hunter2"))
                                            .orThrow()),
                            "",
                            RunOptions.id("r").caller(Caller.of("", "ann", "it")))
                    .output();

            assertThat(runtime.handle("r").history().get(1).arguments())
                    .hasToString("{\"name\":\"bo\",\"token\":\"[REDACTED]\"}");
        }
    }
}
