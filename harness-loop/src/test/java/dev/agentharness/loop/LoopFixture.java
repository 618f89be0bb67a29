package dev.agentharness.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.llm.ChatModel;
import dev.agentharness.llm.ChatReply;
import dev.agentharness.llm.ChatRequest;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.StopReason;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.ScriptedModel;
import dev.agentharness.testkit.TestClock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;

/** A runtime, and skills over a list that stands for the world. */
abstract class LoopFixture {
    record Key(String key) {}

    record Total(int total, String label) {}

    record Amount(int amount) {}

    final HarnessRuntime runtime = HarnessRuntime.builder()
            .store(RunStore.inMemory())
            .clock(TestClock.skipping())
            .build();
    final List<String> world = new CopyOnWriteArrayList<>();

    @AfterEach
    void close() {
        runtime.close();
    }

    static Skill<Key, String> skill(String name, Effect effect, Skill.Handler<Key, String> handler) {
        return Skill.of(SkillSpec.of(name, "Does " + name, effect), Key.class, String.class, handler);
    }

    static Skill<Key, String> writing(List<String> world) {
        return skill("write", Effect.AT_MOST_ONCE, (in, context) -> world.add(in.key()) ? "wrote " + in.key() : "");
    }

    static Skill<Key, String> refusing() {
        return skill("broken", Effect.READ_ONLY, (in, context) -> {
            throw new RefusedException("It is down");
        });
    }

    static Skill<Key, String> echo() {
        return skill("echo", Effect.READ_ONLY, (in, context) -> in.key());
    }

    static ScriptedModel.Turn call(String skill, String key) {
        return ScriptedModel.call(skill, new Key(key));
    }

    static String last(ChatRequest request) {
        return request.messages().get(request.messages().size() - 1).text();
    }

    static ChatModel answering(ScriptedModel.Turn rule) {
        return (request, context) -> ChatReply.of(rule.reply(request), StopReason.COMPLETE, null, "rules");
    }

    void answer(Object value) {
        runtime.answer(runtime.pending(RunFilter.all()).items().get(0).id(), value, "test");
    }

    static void assertValid(ChatRequest request) {
        Deque<String> open = new ArrayDeque<>();
        for (Message message : request.messages()) {
            if (message.role() == Message.Role.TOOL) {
                assertThat(message.callId()).isEqualTo(open.poll());
            } else {
                assertThat(open).as("calls with no result").isEmpty();
                message.calls().forEach(each -> open.add(each.id()));
            }
        }
        assertThat(open).isEmpty();
        assertThat(request.messages().stream().skip(1)).noneMatch(message -> message.role() == Message.Role.SYSTEM);
    }
}
