package dev.agentharness.skills;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Caller;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.PendingRequest;
import dev.agentharness.core.Reason;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RetryPolicy;
import dev.agentharness.core.RunFilter;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.error.RefusedException;
import jakarta.validation.constraints.NotBlank;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

public class BaseSkillTest {
    record Reset(
            @NotBlank @JsonPropertyDescription("Account name")
            String user) {}

    record Done(@NotBlank String ticket) {}

    public static final class ResetPassword extends BaseSkill<Reset, Done> {
        final List<String> keys = new CopyOnWriteArrayList<>();

        public ResetPassword() {
            super(SkillSpec.of("reset_password", "Resets a directory password", Effect.IDEMPOTENT)
                    .withRetry(RetryPolicy.of(3, Duration.ZERO)));
        }

        @Override
        protected Done doExecute(Reset in, SkillContext context) throws Exception {
            keys.add(context.idempotencyKey());
            context.confidence(0.9);
            return switch (in.user()) {
                case "nobody" -> throw new RefusedException("NO_ACCOUNT", "No such account");
                case "down" -> throw new IOException("directory is down");
                case "blank" -> new Done("");
                default -> new Done("T-" + in.user());
            };
        }
    }

    private final ResetPassword skill = new ResetPassword();
    private final SkillContext context = SkillContext.standalone(Caller.ANONYMOUS);

    @Test
    void theSchemaComesFromTheTypeArgument() {
        assertThat(skill.inputSchema().tree().at("/properties/user/description").asString())
                .isEqualTo("Account name");
        assertThat(skill.outputSchema().tree().get("required").toString()).isEqualTo("[\"ticket\"]");
    }

    @Test
    void aSuccessIsTimedAndNamed() {
        SkillResult<Done> result = skill.execute(new Reset("ann"), context);

        assertThat(result.orThrow()).isEqualTo(new Done("T-ann"));
        assertThat(result.duration()).isPositive();
        assertThat(List.of(result.skill(), result.version(), result.confidence()))
                .isEqualTo(List.of("reset_password", "1", 0.9));
    }

    @Test
    void invalidInputNeverReachesTheBody() {
        assertThat(skill.execute(new Reset(" "), context).errorMessage()).contains("user: must not be blank");
        assertThat(skill.keys).isEmpty();
    }

    @Test
    void refusalsAndExceptionsBecomeResults() {
        assertThat(skill.execute(new Reset("nobody"), context).errorCode()).isEqualTo("NO_ACCOUNT");
        assertThat(skill.execute(new Reset("down"), context).cause()).isInstanceOf(IOException.class);
    }

    @Test
    void aBadResultFailsAReadButAWriteStaysDone() {
        var read = Skill.of(
                SkillSpec.of("look_up", "Finds", Effect.READ_ONLY), Reset.class, Done.class, (in, c) -> new Done(""));
        SkillResult<Done> write = skill.execute(new Reset("blank"), context);

        assertThat(read.execute(new Reset("ann"), context).errorCode()).isEqualTo(SkillResult.INVALID_OUTPUT);
        assertThat(write.success()).isTrue();
        assertThat(write.warnings()).singleElement().asString().contains("do not repeat", "ticket");
    }

    @Test
    void inARunAFailingWriteIsRetriedWithOneKeyAndThenWaitsForAResolution() {
        Flow<String, Done> flow = Flow.of(
                "reset",
                String.class,
                Done.class,
                (user, run) ->
                        SkillCaller.call(run, "reset", skill, new Reset(user)).orThrow());
        try (HarnessRuntime runtime = HarnessRuntime.inMemory()) {
            assertThat(runtime.run(flow, "down", RunOptions.id("r")).reason().kind())
                    .isEqualTo(Reason.Kind.UNKNOWN_OUTCOME);
            PendingRequest request = runtime.pending(RunFilter.all()).items().get(0);
            assertThat(skill.keys)
                    .containsExactly(request.idempotencyKey(), request.idempotencyKey(), request.idempotencyKey());

            runtime.resolve(request.id(), Resolution.done(new Done("T-9")), "operator");

            assertThat(runtime.run(flow, "down", RunOptions.id("r")).output()).isEqualTo(new Done("T-9"));
        }
    }

    @Test
    void skillsAreDiscoveredAndDuplicatesRefused() {
        assertThat(SkillRegistry.discover().find("reset_password")).containsInstanceOf(ResetPassword.class);
        assertThatThrownBy(() -> SkillRegistry.of(List.of(skill, new ResetPassword())))
                .hasMessageContaining("reset_password");
    }
}
