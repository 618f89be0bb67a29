package dev.agentharness.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Replays real tool-using conversations over HTTP, one run for each user turn, each with the whole history. */
@Tag("corpus")
class ConversationsIT {
    @TempDir
    Path folder;

    @TestFactory
    Stream<DynamicTest> everyRequestCarriesTheRecordedCallsAndResults() throws IOException {
        List<JsonNode> conversations =
                Files.readAllLines(Setting.path("corpus").resolve("trajectories/conversations.jsonl")).stream()
                        .map(Json::parse)
                        .toList();
        assertThat(conversations).hasSize(30);
        return conversations.stream()
                .map(conversation ->
                        DynamicTest.dynamicTest(conversation.get("id").asString(), () -> replay(conversation, false)));
    }

    @Test
    void stallDetectionStopsTheOneConversationThatGoesRoundInCircles() throws IOException {
        List<String> stalled = new ArrayList<>();
        for (String line : Files.readAllLines(Setting.path("corpus").resolve("trajectories/conversations.jsonl"))) {
            try {
                replay(Json.parse(line), true);
            } catch (HarnessException e) {
                stalled.add(Json.parse(line).get("id").asString() + " " + e.code());
            }
        }
        assertThat(stalled).containsExactly("airline-9-trial-2 STALLED");
    }

    private void replay(JsonNode conversation, boolean stallDetection) throws IOException {
        List<JsonNode> messages = new ArrayList<>(conversation.get("messages").values());
        if (messages.get(messages.size() - 1).path("content").asString("").contains("###STOP###")) {
            messages.remove(messages.size() - 1);
        } else {
            messages.add(Json.object().put("role", "assistant").put("content", "That is all."));
        }
        Deque<JsonNode> replies = new ArrayDeque<>(withRole(messages, "assistant"));
        Deque<JsonNode> results = new ArrayDeque<>(withRole(messages, "tool"));
        List<JsonNode> requests = new CopyOnWriteArrayList<>();
        try (ModelServer server = new ModelServer(request -> {
                    requests.add(request);
                    return replies.remove();
                });
                HarnessRuntime runtime = HarnessRuntime.open(
                        folder.resolve(conversation.get("id").asString() + ".db"))) {
            Agent.Builder builder = Agent.builder("airline")
                    .instructions(messages.get(0).get("content").asString())
                    .model(server.model().build())
                    .maxSteps(30)
                    .stallDetection(stallDetection)
                    .withdrawAfter(0);
            conversation.get("tools").forEach(tool -> builder.skills(skill(tool.get("function"), results)));
            Agent<String> agent = builder.build();

            String answer = null;
            Iterator<JsonNode> sent = null;
            for (int i = 1; i < messages.size(); i++) {
                JsonNode message = messages.get(i);
                if (role(message).equals("user")) {

                    requests.clear();
                    answer = runtime.run(
                                    agent,
                                    message.get("content").asString(),
                                    RunOptions.id("turn-" + i).conversation("chat"))
                            .output();
                    sent = requests.iterator();
                } else if (role(message).equals("assistant")) {
                    JsonNode request = sent.next();
                    assertThat(request.get("tools")).isEqualTo(conversation.get("tools"));
                    assertSame(request.get("messages"), messages.subList(0, i));
                    if (!message.hasNonNull("tool_calls")) {
                        assertThat(answer).isEqualTo(message.get("content").asString());
                        assertThat(sent).isExhausted();
                    }
                }
            }
        }
        assertThat(replies).isEmpty();
        assertThat(results).isEmpty();
    }

    private static Skill<JsonNode, String> skill(JsonNode function, Deque<JsonNode> results) {
        String name = function.get("name").asString();
        Effect effect = name.matches("(get|search|list).*|think|calculate") ? Effect.READ_ONLY : Effect.AT_MOST_ONCE;
        return Skill.of(
                SkillSpec.of(name, function.get("description").asString(), effect),
                JsonSchema.of(function.get("parameters")),
                String.class,
                (arguments, context) -> {
                    JsonNode result = results.remove();
                    return result.get("name").asString().equals(name)
                            ? result.get("content").asString()
                            : "out of order";
                });
    }

    /** Ids that the recording repeats are made unique, so what must hold is that each result names the call before it. */
    private static void assertSame(JsonNode sent, List<JsonNode> recorded) {
        assertThat(sent.valueStream().map(ConversationsIT::essence))
                .containsExactlyElementsOf(
                        recorded.stream().map(ConversationsIT::essence).toList());
        for (int i = 0; i < sent.size(); i++) {
            if (role(sent.get(i)).equals("tool")) {
                assertThat(sent.get(i).get("tool_call_id"))
                        .isEqualTo(sent.get(i - 1).at("/tool_calls/0/id"));
            }
        }
        assertThat(sent.findValuesAsString("tool_call_id")).doesNotHaveDuplicates();
    }

    private static List<Object> essence(JsonNode message) {
        return List.of(
                role(message),
                message.path("content").asString(""),
                message.path("tool_calls").findValues("function"));
    }

    private static List<JsonNode> withRole(List<JsonNode> messages, String role) {
        return messages.stream().filter(message -> role(message).equals(role)).toList();
    }

    private static String role(JsonNode message) {
        return message.get("role").asString();
    }
}
