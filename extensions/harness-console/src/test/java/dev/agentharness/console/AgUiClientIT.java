package dev.agentharness.console;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.json.Json;
import dev.agentharness.llm.CallContext;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.ScriptedModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The real {@code @ag-ui/client}, from the folder that {@code .ci/run} filled. */
class AgUiClientIT {
    record Account(String user) {}

    @Test
    void theClientCompletesAStreamedRunWithACallAndAnApproval(@TempDir Path folder) throws Exception {
        AtomicInteger resets = new AtomicInteger();
        Skill<Account, String> lookUp = Skill.of(
                SkillSpec.of("look_up", "Finds an account", Effect.READ_ONLY),
                Account.class,
                String.class,
                (in, context) -> "locked");
        Skill<Account, Integer> reset = Skill.of(
                SkillSpec.of("reset", "Resets it", Effect.IDEMPOTENT).withApproval(),
                Account.class,
                Integer.class,
                (in, context) -> resets.incrementAndGet());
        ScriptedModel script = ScriptedModel.of(
                ScriptedModel.call("look_up", new Account("ann")),
                ScriptedModel.call("reset", new Account("ann")),
                ScriptedModel.text("It is reset."),
                ScriptedModel.text("You are welcome."));
        ChatModel model = new ChatModel() {
            @Override
            public ChatReply chat(ChatRequest request, CallContext context) {
                // A first attempt that is taken back, as when a router falls back in mid-stream.
                context.text("Wrong start");
                context.reset();
                return script.chat(request, context);
            }

            @Override
            public String name() {
                return "scripted";
            }
        };
        try (HarnessRuntime runtime = HarnessRuntime.open(folder.resolve("runs.db"));
                Console console = Console.builder(runtime)
                        .flows(Agent.builder("desk")
                                .model(model)
                                .skills(lookUp, reset)
                                .build())
                        .start()) {
            ProcessBuilder node = new ProcessBuilder(
                            "node", "src/test/node/chat.cjs", "http://127.0.0.1:" + console.port() + "/api/agui/desk")
                    .redirectOutput(folder.resolve("out").toFile())
                    .redirectError(folder.resolve("err").toFile());
            node.environment()
                    .put(
                            "NODE_PATH",
                            Path.of(
                                            requireNonNull(
                                                    System.getProperty("agui.tools"),
                                                    "Set agui.tools, as .ci/run does"),
                                            "node_modules")
                                    .toString());
            node.environment().put("TOKEN", console.token());
            assertThat(node.start().waitFor())
                    .as(Files.readString(folder.resolve("err")))
                    .isZero();

            JsonNode seen = Json.parse(Files.readString(folder.resolve("out")));
            assertThat(seen.get("asked").asString()).isEqualTo("reset {\"user\":\"ann\"}");
            assertThat(seen.get("streamed").asString()).contains("It is reset.");
            assertThat(seen.get("messages").valueStream().map(JsonNode::asString))
                    .containsExactly(
                            "user: I am locked out",
                            "assistant: look_up {\"user\":\"ann\"}",
                            "tool: locked",
                            "assistant: reset {\"user\":\"ann\"}",
                            "tool: 1",
                            "assistant: It is reset.",
                            "user: Thanks",
                            "assistant: You are welcome.");
            assertThat(resets).hasValue(1);
            assertThat(script.requests().get(3).messages())
                    .extracting(Message::text)
                    .contains("I am locked out", "It is reset.", "Thanks");
        }
    }
}
