package dev.agentharness.memory;

import static dev.agentharness.testkit.ScriptedModel.call;
import static dev.agentharness.testkit.ScriptedModel.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Caller;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.Page;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.store.PayloadCodec;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.loop.Agent;
import dev.agentharness.testkit.ScriptedModel;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.crypto.spec.SecretKeySpec;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** What structured memory does on either database. */
abstract class ValuesContract {
    record Seat(@NotBlank String side, @Min(1) int row) {}

    static final Caller ANN = Caller.of("acme", "ann");
    static final Caller BOB = Caller.of("acme", "bob");
    static final MemoryKey<Seat> SEAT = MemoryKey.of("seat", Seat.class);
    static final MemoryKey<String> LANGUAGE = MemoryKey.of("language", String.class);
    static final MemoryKey<String> AIRLINE =
            MemoryKey.of("airline", String.class).sharedWithinTenant();

    abstract StructuredMemory open();

    abstract RunStore runs();

    abstract DataSource database();

    @Test
    void valuesAreTypedAndBelongToTheirUser() {
        open().put(ANN, SEAT, new Seat("aisle", 3));
        StructuredMemory memory = open();
        memory.put(ANN, SEAT, new Seat("window", 4));
        memory.put(ANN, AIRLINE, "O'Air \0");

        assertThat(memory.get(ANN, SEAT)).contains(new Seat("window", 4));
        assertThat(memory.get(BOB, SEAT)).isEmpty();
        assertThat(memory.get(Caller.of("globex", "ann"), SEAT)).isEmpty();
        assertThat(memory.get(BOB, AIRLINE)).contains("O'Air \0");
        assertThat(memory.get(Caller.of("globex", "ann"), AIRLINE)).isEmpty();
        assertThatThrownBy(() -> memory.put(ANN, SEAT, new Seat("aisle", 0))).hasMessageContaining("row");
        assertThatThrownBy(() -> memory.put(ANN, LANGUAGE, "x".repeat(70_000)))
                .hasMessageContaining("the limit is 65536");
    }

    @Test
    void valuesAreListedInPagesAndErased() {
        StructuredMemory memory = open();
        MemoryScope acme = MemoryScope.wholeTenant("acme");
        for (Caller caller :
                List.of(Caller.of("acme", ""), Caller.of("acme", "a:b"), ANN, Caller.of("globex", "ann"))) {
            memory.put(caller, LANGUAGE, "en");
        }
        memory.put(ANN, SEAT, new Seat("aisle", 3));
        memory.put(ANN, AIRLINE, "KLM");

        List<String> listed = new ArrayList<>();
        String after = null;
        do {
            Page<StructuredMemory.Value> page = memory.list(acme, after, 2);
            page.forEach(value -> listed.add(value.user() + "/" + value.key()));
            after = page.next().orElse(null);
        } while (after != null);

        assertThat(listed).containsExactly("/language", "a:b/language", "ann/language", "ann/seat", "null/airline");
        assertThat(memory.erase(MemoryScope.user("acme", ""))).isEqualTo(1);
        assertThat(memory.erase(MemoryScope.of(ANN))).isEqualTo(2);
        assertThat(memory.erase(acme, "airline")).isTrue();
        assertThat(memory.erase(acme)).isEqualTo(1);
        assertThat(memory.list(MemoryScope.wholeTenant("globex"), null, 5)).hasSize(1);
    }

    @Test
    void theCodecHidesAValueAndBindsItToItsPlace() throws SQLException {
        StructuredMemory memory = open().encodedWith(PayloadCodec.aesGcm(new SecretKeySpec(new byte[16], "AES")));
        memory.put(ANN, LANGUAGE, "Welsh");

        assertThat(memory.get(ANN, LANGUAGE)).contains("Welsh");
        assertThat(memory.list(MemoryScope.of(ANN), null, 1)
                        .items()
                        .get(0)
                        .value()
                        .asString())
                .isEqualTo("Welsh");
        assertThatThrownBy(() -> open().get(ANN, LANGUAGE)).isInstanceOf(HarnessException.class);
        Postgres.execute(database(), "UPDATE harness_values SET owner = 'bob'");
        assertThatThrownBy(() -> memory.get(BOB, LANGUAGE)).hasMessageContaining("was altered");
    }

    @Test
    void newerTablesAreRefused() throws SQLException {
        open();
        Postgres.execute(database(), "INSERT INTO harness_values_schema VALUES (2)");

        assertThatThrownBy(this::open).hasMessageContaining("Upgrade the library");
    }

    @Test
    void anAgentRemembersAndRecallsForItsCallerBesideTheRuns() {
        StructuredMemory memory = open();
        memory.put(ANN, AIRLINE, "KLM");
        try (HarnessRuntime runtime = HarnessRuntime.builder().store(runs()).build()) {
            assertThat(result(runtime, memory, ANN, call("remember", "{\"seat\":{\"side\":\"aisle\",\"row\":0}}")))
                    .contains("row");
            assertThat(result(runtime, memory, ANN, call("remember", "{\"airline\":\"Other\"}")))
                    .doesNotContain("Remembered");
            assertThat(result(runtime, memory, ANN, call("remember", Map.of("language", "x".repeat(70_000)))))
                    .contains("limit");
            assertThat(result(runtime, memory, ANN, call("remember", "{\"seat\":{\"side\":\"aisle\",\"row\":2}}")))
                    .contains("Remembered seat");

            assertThat(result(runtime, memory, ANN, call("recall", "{}")))
                    .isEqualTo("{\"seat\":{\"side\":\"aisle\",\"row\":2},\"airline\":\"KLM\"}");
            assertThat(result(runtime, memory, BOB, call("recall", "{}"))).isEqualTo("{\"airline\":\"KLM\"}");
        }
    }

    private static String result(
            HarnessRuntime runtime, StructuredMemory memory, Caller caller, ScriptedModel.Turn call) {
        ScriptedModel model = ScriptedModel.of(call, text("Done."));
        Agent<String> agent = Agent.builder("a")
                .model(model)
                .skills(memory.skills(SEAT, LANGUAGE, AIRLINE))
                .build();
        runtime.run(agent, "Go", RunOptions.id(UUID.randomUUID().toString()).caller(caller.tenant(), caller.user()))
                .output();
        return model.requests().get(1).messages().get(2).text();
    }
}
