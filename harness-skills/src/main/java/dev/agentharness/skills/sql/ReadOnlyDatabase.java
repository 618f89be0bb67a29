package dev.agentharness.skills.sql;

import dev.agentharness.core.error.RefusedException;
import dev.agentharness.core.error.StepFailedException;
import dev.agentharness.skills.SkillContext;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;

/** Runs untrusted SQL. A fault of the query is a {@link RefusedException}; one of the database is thrown as it is. */
interface ReadOnlyDatabase {
    interface Reader {
        SqlSkill.Rows read(ResultSet results) throws SQLException;
    }

    SqlSkill.Rows query(String sql, long rowsWanted, Duration timeout, SkillContext context, Reader reader)
            throws SQLException;

    static RefusedException rejected(String why) {
        return new RefusedException("SQL_REJECTED", why);
    }

    static RefusedException timedOut(Duration timeout) {
        return new RefusedException(StepFailedException.TIMEOUT, "The query did not finish within " + timeout + ".");
    }
}
