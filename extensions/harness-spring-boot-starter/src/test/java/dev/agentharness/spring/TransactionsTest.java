package dev.agentharness.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.HarnessRuntime;
import dev.agentharness.core.RunOptions;
import dev.agentharness.core.RunResult;
import dev.agentharness.core.RunStatus;
import dev.agentharness.core.Step;
import dev.agentharness.core.StepInterceptor;
import dev.agentharness.skills.Skill;
import dev.agentharness.skills.SkillCaller;
import dev.agentharness.skills.SkillSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionsTest {
    @TempDir
    Path folder;

    private JdbcTemplate jdbc;
    private TransactionTemplate transactions;

    @BeforeEach
    void createTable() {
        DataSource database = new DriverManagerDataSource("jdbc:sqlite:" + folder.resolve("mine.db"));
        jdbc = new JdbcTemplate(database);
        transactions = new TransactionTemplate(new DataSourceTransactionManager(database));
        jdbc.execute("CREATE TABLE mine (n int)");
    }

    private int insert() {
        return jdbc.update("INSERT INTO mine VALUES (1)");
    }

    private List<Integer> rows() {
        return jdbc.queryForList("SELECT n FROM mine", Integer.class);
    }

    private Flow<String, Integer> inserting(Effect effect) {
        return Flow.of("f", String.class, Integer.class, (in, run) -> {
            run.step(Step.of("read", Effect.READ_ONLY, String.class), step -> in);
            return run.step(Step.of("insert", effect, Integer.class), step -> insert());
        });
    }

    private <T> T rolledBack(Supplier<T> work) {
        return transactions.execute(transaction -> {
            transaction.setRollbackOnly();
            return work.get();
        });
    }

    @ParameterizedTest
    @CsvSource({"AT_MOST_ONCE", "IDEMPOTENT"})
    void aWriteInTheCallersTransactionIsRefusedAndCanBeResumed(Effect effect) {
        Apps.in(folder).run(context -> {
            HarnessRuntime runtime = context.getBean(HarnessRuntime.class);
            Flow<String, Integer> flow = inserting(effect);
            RunResult<Integer> result = rolledBack(() -> {
                RunResult<Integer> refused = runtime.run(flow, "x", RunOptions.id("r"));
                assertThat(rows()).isEmpty();
                return refused;
            });
            assertThat(result.status()).isEqualTo(RunStatus.FAILED);
            assertThatThrownBy(result::output).hasMessageContainingAll("insert", "Use runtime.start");

            runtime.resume("r", RunOptions.id("r"));
            assertThat(runtime.run(flow, "x", RunOptions.id("r")).output()).isEqualTo(1);
            assertThat(rows()).containsExactly(1);
        });
    }

    @Test
    void aStartedRunKeepsItsWriteThroughTheCallersRollback() {
        Apps.in(folder).run(context -> {
            HarnessRuntime runtime = context.getBean(HarnessRuntime.class);
            assertThat(rolledBack(() -> runtime.start(inserting(Effect.AT_MOST_ONCE), "x")
                                    .result())
                            .output())
                    .isEqualTo(1);
            assertThat(rows()).containsExactly(1);
        });
    }

    @Test
    void aSkillIsRefusedToo() {
        Skill<String, Integer> skill = Skill.of(
                SkillSpec.of("insert", "Adds a row", Effect.AT_MOST_ONCE),
                String.class,
                Integer.class,
                (in, context) -> insert());
        Flow<String, String> flow = Flow.of(
                "f",
                String.class,
                String.class,
                (in, run) ->
                        String.valueOf(SkillCaller.call(run, "call", skill, in).errorCode()));
        Apps.in(folder).run(context -> {
            RunResult<String> result =
                    rolledBack(() -> context.getBean(HarnessRuntime.class).run(flow, "x"));
            assertThat(result.output()).isEqualTo("IN_TRANSACTION");
        });
    }

    @Test
    void anInterceptorMayGiveEachStepItsOwnTransaction() {
        StepInterceptor own = (step, next) -> transactions.execute(transaction -> {
            try {
                return next.call();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
        Apps.in(folder).withBean(StepInterceptor.class, () -> own).run(context -> {
            assertThat(context.getBean(HarnessRuntime.class)
                            .run(inserting(Effect.AT_MOST_ONCE), "x")
                            .output())
                    .isEqualTo(1);
            assertThat(rows()).containsExactly(1);
        });
    }
}
