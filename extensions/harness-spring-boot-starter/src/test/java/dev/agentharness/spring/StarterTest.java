package dev.agentharness.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.agentharness.core.Caller;
import dev.agentharness.core.ContextCarrier;
import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunHandle;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunStatus;
import dev.agentharness.loop.Agent;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillRegistry;
import dev.agentharness.skills.SkillSpec;
import dev.agentharness.testkit.ScriptedModel;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.JsonNode;

class StarterTest {
    private static final Flow<String, String> ECHO = Flow.of("echo", String.class, String.class, (in, run) -> in);

    private final List<String> seen = new CopyOnWriteArrayList<>();
    private final Skill<String, String> who = Skill.of(
            SkillSpec.of("who", "Notes the user", Effect.READ_ONLY).withTimeout(Duration.ofMinutes(1)),
            String.class,
            String.class,
            (in, context) -> {
                Authentication user = SecurityContextHolder.getContext().getAuthentication();
                seen.add(
                        user == null
                                ? "nobody"
                                : user.getName() + " " + user.getCredentials() + " " + user.getAuthorities());
                return in;
            });
    private final Flow<String, String> asking = Flow.of("asking", String.class, String.class, (in, run) -> {
        SkillCaller.call(run, "before", who, in);
        String answer = run.ask("ask", in, String.class, Duration.ofDays(1));
        SkillCaller.call(run, "after", who, in);
        return answer;
    });

    @TempDir
    Path folder;

    @AfterEach
    void signOut() {
        SecurityContextHolder.clearContext();
    }

    @Test
    void theNextApplicationCarriesOnAFlowBeanAsItsOwnCaller() {
        var app = Apps.in(folder).withBean(Flow.class, () -> asking).withBean(Skill.class, () -> who);
        app.run(context -> {
            assertThat(context.getBean(SkillRegistry.class).skills()).containsExactly(who);
            SecurityContextHolder.getContext()
                    .setAuthentication(new TestingAuthenticationToken("ann", "token", "ROLE_A", "FACTOR_PASSWORD"));
            HarnessRuntime runtime = context.getBean(HarnessRuntime.class);
            assertThat(runtime.start(asking, "?", RunOptions.id("r").caller(Callers.current("t")))
                            .result()
                            .status())
                    .isEqualTo(RunStatus.WAITING);
            SecurityContextHolder.clearContext();
            assertThat(runtime.start(asking, "?", RunOptions.id("anonymous").caller(Callers.current("t")))
                            .result()
                            .status())
                    .isEqualTo(RunStatus.WAITING);
        });
        app.run(context -> {
            SecurityContextHolder.getContext()
                    .setAuthentication(new TestingAuthenticationToken("boss", "token", "ROLE_BOSS"));
            HarnessRuntime runtime = context.getBean(HarnessRuntime.class);
            for (String id : List.of("r", "anonymous")) {
                RunHandle<JsonNode> run = runtime.handle("t", id);
                runtime.answer(run.pending().get(0).id(), "yes", "boss");
                await().atMost(Duration.ofMinutes(1)).until(() -> run.status() == RunStatus.COMPLETED);
            }
        });
        assertThat(seen)
                .containsExactly("ann token [ROLE_A, FACTOR_PASSWORD]", "nobody", "ann null [ROLE_A]", "nobody");
    }

    @Test
    void aThreadGetsBackWhatItHad() throws Exception {
        ContextCarrier.Carried ann = new SecurityCarrier().rebuild(Caller.of("", "ann"));
        for (Authentication before : Arrays.asList(null, new TestingAuthenticationToken("bob", "token"))) {
            SecurityContextHolder.getContext().setAuthentication(before);
            try (var unused = ann.install()) {
                assertThat(Callers.current("").user()).isEqualTo("ann");
            }
            assertThat(SecurityContextHolder.getContext().getAuthentication()).isSameAs(before);
        }
    }

    @Test
    void anAgentIsKnownForConversationsTooAndTwoFlowsOfOneNameAreRefused() {
        Apps.in(folder)
                .withBean(
                        Agent.class,
                        () -> Agent.builder("a").model(ScriptedModel.of()).build())
                .run(context -> assertThat(context.getBean(HarnessRuntime.class).flows())
                        .extracting(Flow::name)
                        .containsExactly("a", "a.messages"));
        Apps.in(folder)
                .withBean("one", Flow.class, () -> ECHO)
                .withBean("two", Flow.class, () -> Flow.of("echo", String.class, String.class, (in, run) -> ""))
                .run(context -> assertThat(context)
                        .getFailure()
                        .rootCause()
                        .hasMessageContaining("Two flows are named \"echo\""));
    }

    @Test
    void anotherDatabaseMeansSqliteAndHealthFollowsTheRuntime() {
        Apps.in(folder)
                .withBean(DataSource.class, () -> new DriverManagerDataSource("jdbc:sqlite::memory:"))
                .run(context -> {
                    assertThat(folder.resolve("runs.db")).exists();
                    assertThat(context.getBean(HealthIndicator.class).health().getStatus())
                            .isEqualTo(Status.UP);
                    context.stop();
                    assertThat(context.getBean(HealthIndicator.class).health().getStatus())
                            .isEqualTo(Status.DOWN);
                });
    }

    @Test
    void aDatabaseThatCannotBeReachedStopsTheStart() {
        Apps.in(folder)
                .withBean(
                        DataSource.class,
                        () -> new DriverManagerDataSource("jdbc:sqlite:" + folder.resolve("no/such.db")))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContaining("Cannot reach the application's database"));
        assertThat(folder.resolve("runs.db")).doesNotExist();
    }

    @Test
    void postgresIsUsedOutsideTheApplicationsTransactions() throws IOException {
        try (EmbeddedPostgres postgres = EmbeddedPostgres.builder()
                .setPGStartupWait(Duration.ofMinutes(1))
                .start()) {
            DataSource tied = new TransactionAwareDataSourceProxy(postgres.getPostgresDatabase());
            JdbcTemplate jdbc = new JdbcTemplate(tied);
            jdbc.execute("CREATE TABLE mine (n int)");
            Apps.in(folder)
                    .withBean(DataSource.class, () -> tied)
                    .run(context -> new TransactionTemplate(new DataSourceTransactionManager(tied))
                            .executeWithoutResult(transaction -> {
                                jdbc.update("INSERT INTO mine VALUES (1)");
                                context.getBean(HarnessRuntime.class).run(ECHO, "x", RunOptions.id("r"));
                                transaction.setRollbackOnly();
                            }));
            assertThat(jdbc.queryForList("SELECT n FROM mine")).isEmpty();
            assertThat(jdbc.queryForList("SELECT status FROM harness_runs", String.class))
                    .containsExactly("COMPLETED");
            assertThat(folder.resolve("runs.db")).doesNotExist();
        }
    }
}
