package dev.agentharness.temporal;

import dev.agentharness.core.Effect;
import dev.agentharness.core.Flow;
import dev.agentharness.core.Resolution;
import dev.agentharness.core.RunContext;
import dev.agentharness.core.Step;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/** A system downstream that takes whatever it is sent, so that a doubled write would show. */
record Shop(DataSource pool, String worker, Runnable afterWrite) {
    /** Two writes, with a timer and a question between them. */
    Flow<Integer, Integer> orders() {
        return Flow.of("order", Integer.class, Integer.class, (number, run) -> {
            write(run, "reserve", number);
            run.sleep("cool-off", Duration.ofSeconds(1));
            int answer = run.ask("approve", number, Integer.class, Duration.ofDays(1));
            write(run, "ship", number);
            return number + answer;
        });
    }

    private void write(RunContext run, String name, int number) {
        Step<Boolean> write = Step.of(name, Effect.AT_MOST_ONCE, Boolean.class)
                .reconcile(step -> has(step.idempotencyKey()) ? Resolution.done(true) : Resolution.unknown());
        run.step(write, step -> {
            count(
                    "INSERT INTO writes VALUES (?, ?, ?) RETURNING 1",
                    name + " " + number,
                    step.idempotencyKey(),
                    worker);
            afterWrite.run();
            return true;
        });
    }

    void create() throws SQLException {
        try (Connection connection = pool.getConnection();
                var statement = connection.createStatement()) {
            statement.execute("CREATE TABLE writes (what text, key text, worker text)");
        }
    }

    boolean has(String key) throws SQLException {
        return count("SELECT count(*) FROM writes WHERE key = ?", key) > 0;
    }

    int count(String sql, String... parameters) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setString(i + 1, parameters[i]);
            }
            try (ResultSet row = statement.executeQuery()) {
                row.next();
                return row.getInt(1);
            }
        }
    }
}
