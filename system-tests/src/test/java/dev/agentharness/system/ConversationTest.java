package dev.agentharness.system;

import static dev.agentharness.testkit.ScriptedModel.call;
import static dev.agentharness.testkit.ScriptedModel.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.agentharness.core.Conversation;
import dev.agentharness.core.Effect;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.store.ForwardingStore;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.llm.Message;
import dev.agentharness.llm.ModelException;
import dev.agentharness.llm.Part;
import dev.agentharness.loop.Agent;
import dev.agentharness.loop.ContextPolicy;
import dev.agentharness.skills.Approval;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.ScriptedModel;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConversationTest extends OnEveryStore {
    record Item(String name) {}

    private Agent<String> agent(ScriptedModel model) {
        return agent(model, ContextPolicy.defaults());
    }

    private Agent<String> agent(ScriptedModel model, ContextPolicy policy) {
        Skill<Item, Boolean> order = Skill.of(
                SkillSpec.of("order", "Orders", Effect.AT_MOST_ONCE),
                Item.class,
                Boolean.class,
                (in, context) -> done.add(in.name()));
        return Agent.builder("a")
                .instructions("Help.")
                .model(model)
                .context(policy)
                .skills(order.withApproval(item -> item.name().equals("yacht")))
                .build();
    }

    private static RunOptions turn(String id) {
        return RunOptions.id(id).conversation("chat");
    }

    @Test
    void turnsBuildOnEachOtherAcrossRuntimesAndOutliveTheirRunsButNotTheirTenant() {
        try (ScriptedModel model = ScriptedModel.of(text("A cat."), text("Black."), text("Who?"))) {
            Message picture = Message.user("What is this?", Part.image(new byte[] {1}, "image/png"));
            runtime.run(agent(model).messages(), picture, turn("1")).output();
            runtime.run(agent(model).messages(), picture, turn("1")).output();
            runtime.deleteFinished(Duration.ZERO);
            another(builder -> builder).run(agent(model), "Colour?", turn("2")).output();
            runtime.run(agent(model), "Colour?", turn("2").caller("other", "u")).output();

            assertThat(model.requests().get(1).messages())
                    .containsExactly(
                            Message.system("Help."), picture, Message.assistant("A cat."), Message.user("Colour?"));
            assertThat(model.requests().get(2).messages()).hasSize(2);
            runtime.deleteConversation("", "chat");
            assertThat(List.of(
                            runtime.conversation("", "chat").size(),
                            runtime.conversation("other", "chat").size()))
                    .containsExactly(0, 1);
        }
    }

    @Test
    void aSecondReplicaIsRefusedWhileATurnIsOpenAndACancelledOrFailedTurnBlocksNothing() {
        try (ScriptedModel model = ScriptedModel.of(
                call("order", new Item("pen")),
                call("order", new Item("yacht")),
                ScriptedModel.failure(ModelException.Kind.FATAL, "bad"),
                text("Yes."))) {
            HarnessRuntime replica = another(builder -> builder);
            runtime.run(agent(model), "Buy things", turn("1"));
            assertThatThrownBy(() -> replica.run(agent(model), "Hello?", turn("2")))
                    .hasMessageContaining("has the turn \"1\", which is WAITING");

            replica.handle("1").cancel();
            replica.handle("1").result();
            assertThat(replica.run(agent(model), "Hello?", turn("2")).status()).isEqualTo(RunStatus.FAILED);

            assertThat(runtime.run(agent(model), "Did it work?", turn("3")).output())
                    .isEqualTo("Yes.");
            assertThat(model.requests().get(3).messages())
                    .allMatch(message -> message.calls().isEmpty())
                    .asString()
                    .contains("Buy things", "order with {\"name\":\"pen\"}, and it was done", "Hello?")
                    .doesNotContain("yacht");
            assertThat(runtime.conversation("", "chat"))
                    .extracting(Conversation.Turn::cancelled)
                    .containsExactly(true, true, false);
        }
    }

    @Test
    void aConversationIsNotDeletedUnderAWaitingTurnThatWouldWriteItsSummaryBack() {
        try (ScriptedModel model = ScriptedModel.of(
                text("Noted."), text("The PIN is 4711."), call("order", new Item("yacht")), text("Ordered."))) {
            runtime.run(agent(model), "My PIN is 4711. " + "And so on. ".repeat(600), turn("1"))
                    .output();
            runtime.run(agent(model, ContextPolicy.defaults().withWindow(1_000)), "Buy a yacht", turn("2"));

            Throwable refusal = catchThrowable(() -> runtime.deleteConversation("", "chat"));
            runtime.answer(runtime.handle("2").pending().get(0).id(), Approval.approve(), "lead");
            runtime.handle("2").result().output();

            assertThat(runtime.conversation("", "chat"))
                    .extracting(Conversation.Turn::runId)
                    .containsExactly("1", "2");
            assertThat(refusal).hasMessageContaining("has the turn \"2\", which is WAITING");
            runtime.deleteConversation("", "chat");
            assertThat(runtime.conversation("", "chat")).isEmpty();
        }
    }

    @Test
    void aDeletionIsNotReportedAsDoneIfATurnBeganDuringIt() {
        try (ScriptedModel model = ScriptedModel.of(text("Noted."), call("order", new Item("yacht")))) {
            runtime.run(agent(model), "My PIN is 4711.", turn("1")).output();
            RunStore overtaken = new ForwardingStore(stores.open()) {
                @Override
                public void deleteTurns(String tenant, String conversation) {
                    runtime.run(agent(model), "Buy a yacht", turn("2"));
                    super.deleteTurns(tenant, conversation);
                }
            };
            try (HarnessRuntime deleter = stores.runtime(overtaken).build()) {
                assertThatThrownBy(() -> deleter.deleteConversation("", "chat"))
                        .hasMessageContaining("has the turn \"2\", which is WAITING");
            }
        }
    }

    @Test
    void deletingAConversationCancelsItsFailedTurnSoThatNoResumeWritesToIt() {
        try (ScriptedModel model = ScriptedModel.of(ScriptedModel.failure(ModelException.Kind.FATAL, "bad"))) {
            runtime.run(agent(model), "My PIN is 4711.", turn("1"));
            runtime.deleteConversation("", "chat");

            assertThat(runtime.handle("1").status()).isEqualTo(RunStatus.CANCELLED);
            assertThat(runtime.conversation("", "chat")).isEmpty();
        }
    }
}
