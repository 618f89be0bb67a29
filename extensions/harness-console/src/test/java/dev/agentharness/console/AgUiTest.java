package dev.agentharness.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.event.EventType;
import dev.agentharness.core.event.RunEvent;
import dev.agentharness.llm.ModelException;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.Guard;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.ScriptedModel;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class AgUiTest {
    record Account(String user) {}

    private final HarnessRuntime runtime = HarnessRuntime.inMemory();
    private final AtomicInteger resets = new AtomicInteger();
    private final Skill<Account, Integer> reset = Skill.of(
            SkillSpec.of("reset", "Resets", Effect.IDEMPOTENT).withApproval(),
            Account.class,
            Integer.class,
            (in, context) -> resets.incrementAndGet());

    @AfterEach
    void close() {
        runtime.close();
    }

    private static Client.Reply say(Console console, String thread, String run, String more) {
        return Client.of(console)
                .post(
                        "/api/agui/desk",
                        "{'threadId':'" + thread + "','runId':'" + run
                                + "','tools':[],'messages':[{'id':'m','role':'user','content':'Help'}]" + more + "}");
    }

    private static JsonNode last(List<JsonNode> events) {
        return events.get(events.size() - 1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "resolved|true|1",
                "resolved|{'decision':'APPROVE'}|1",
                "resolved|{'approved':false}|0",
                "cancelled|true|0"
            })
    void anApprovalIsAnInterruptOfItsOwnThread(String status, String payload, int expected) {
        Agent<String> agent = Agent.builder("desk")
                .model(ScriptedModel.of(ScriptedModel.call("reset", new Account("ann")), ScriptedModel.text("Over")))
                .skills(reset)
                .build();
        try (Console console = Console.builder(runtime).flows(agent).start()) {
            String id = last(say(console, "t", "1", "").events())
                    .at("/outcome/interrupts/0/id")
                    .asString();
            String resume =
                    ",'resume':[{'interruptId':'" + id + "','status':'" + status + "','payload':" + payload + "}]";
            assertThat(say(console, "another", "2", resume).status()).isEqualTo(404);
            assertThat(resets).hasValue(0);
            assertThat(last(say(console, "t", "2", resume).events())
                            .path("result")
                            .asString())
                    .isEqualTo("Over");
            assertThat(resets).hasValue(expected);
        }
    }

    @Test
    void whatAGuardRewroteIsNotTold() {
        Agent<String> agent = Agent.builder("desk")
                .model(ScriptedModel.of(ScriptedModel.text("Rude words")))
                .outputGuard((text, step) -> Guard.rewrite("Polite"))
                .build();
        try (Console console = Console.builder(runtime).flows(agent).start()) {
            assertThat(say(console, "t", "1", "").text())
                    .contains("\"delta\":\"Polite\"")
                    .doesNotContain("Rude");
        }
    }

    @Test
    void textThatWasTakenBackIsCorrected() {
        AgUi.RunAgentInput input = new AgUi.RunAgentInput("t", "1", List.of(), null);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        AgUiEvents events = new AgUiEvents(input, "1", new Masks(Set.of()), out);
        events.accept(new RunEvent(
                1, EventType.TEXT_DELTA, "turn-1", "", Instant.EPOCH, null, "\"Wrong\"".getBytes(UTF_8), null));
        events.accept(new RunEvent(1, EventType.TEXT_RESET, "turn-1", "", Instant.EPOCH, null, null, null));
        events.end(
                runtime.start(Flow.of("echo", String.class, String.class, (text, run) -> text), "Right")
                        .as(JsonNode.class)
                        .result(),
                List.of());
        assertThat(Client.data(out.toString(UTF_8).lines()).filter(event -> event.has("messages")))
                .singleElement()
                .satisfies(snapshot ->
                        assertThat(snapshot.findValuesAsString("content")).containsExactly("Right"));
    }

    @Test
    void aFailedRunIsAnError() {
        Agent<String> agent = Agent.builder("desk")
                .model(ScriptedModel.of(ScriptedModel.failure(ModelException.Kind.FATAL, "No")))
                .build();
        try (Console console = Console.builder(runtime).flows(agent).start()) {
            assertThat(last(say(console, "t", "1", "").events()).path("code").asString())
                    .isEqualTo("MODEL_FATAL");
        }
    }
}
