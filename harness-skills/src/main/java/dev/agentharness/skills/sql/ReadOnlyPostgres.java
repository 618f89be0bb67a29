package dev.agentharness.skills.sql;

import dev.agentharness.core.error.RefusedException;
import dev.agentharness.skills.SkillContext;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * A read-only transaction that is always rolled back. The query travels as a parameter and the server opens it as a
 * cursor, which takes one statement and no COMMIT, so there is no way out of that transaction.
 */
record ReadOnlyPostgres(DataSource pool) implements ReadOnlyDatabase {
    private static final String PREPARE = """
            SELECT EXISTS (SELECT FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER') AND (rolsuper OR rolname ~ '^pg_(read_server|write_server|execute_server)')),
              set_config('harness.query', ?, true), set_config('statement_timeout', ?, true)""";
    private static final String OPEN =
            "DO $$ DECLARE c refcursor := 'harness_rows'; BEGIN OPEN c NO SCROLL FOR EXECUTE current_setting('harness.query'); END $$";
    private static final String CANCELLED = "57014";

    @Override
    public SqlSkill.Rows query(String sql, long rowsWanted, Duration timeout, SkillContext context, Reader reader)
            throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(true);
            statement.execute("BEGIN READ ONLY");
            try {
                prepare(connection, sql, timeout);
                context.onCancel(() -> cancel(statement));
                statement.execute(OPEN);
                try (ResultSet results = statement.executeQuery("FETCH " + rowsWanted + " FROM harness_rows")) {
                    return reader.read(results);
                }
            } catch (SQLException e) {
                String state = String.valueOf(e.getSQLState());
                if (state.equals(CANCELLED)) {
                    throw ReadOnlyDatabase.timedOut(timeout);
                }
                if (state.matches("(08|40|53|57|58).*")) {
                    throw e;
                }
                throw ReadOnlyDatabase.rejected(String.valueOf(e.getMessage()).replaceAll("(?s)\\s+Where: .*", ""));
            } finally {
                // A session's advisory locks outlast a rollback.
                statement.execute("ROLLBACK; SELECT pg_advisory_unlock_all()");
            }
        }
    }

    private static void prepare(Connection connection, String sql, Duration timeout) throws SQLException {
        try (PreparedStatement prepare = connection.prepareStatement(PREPARE)) {
            prepare.setString(1, sql);
            prepare.setString(2, String.valueOf(timeout.toMillis()));
            try (ResultSet row = prepare.executeQuery()) {
                if (!row.next() || row.getBoolean(1)) {
                    throw new RefusedException(
                            "UNSAFE_ROLE",
                            "The skill's database role can reach the server's files, which no read-only transaction prevents. Connect as a role that has SELECT rights and no more.");
                }
            }
        }
    }

    private static void cancel(Statement statement) {
        try {
            statement.cancel();
        } catch (SQLException alreadyOver) {
            // The statement's timeout still ends it.
        }
    }
}
