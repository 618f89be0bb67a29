package dev.agentharness.skills.sql;

import dev.agentharness.skills.SkillContext;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteLimits;

/** A new connection for each query, which has the file open for reading alone and can attach no other. */
record ReadOnlySqlite(Path file) implements ReadOnlyDatabase {
    private static final int LONGEST_VALUE = 32 << 20;
    private static final Pattern QUOTED =
            Pattern.compile("'[^']*+'|\"[^\"]*+\"|`[^`]*+`|\\[[^]]*+]|--[^\n]*+|/\\*.*?\\*/", Pattern.DOTALL);
    private static final Pattern ONE_STATEMENT = Pattern.compile("[^;]*+[;\\s]*+");

    /** Some pragmas change the whole process, such as its heap limit, which would starve the run store. */
    private static final Pattern QUERY = Pattern.compile("(?is)\\s*(select|with|values)\\b.*");

    @Override
    public SqlSkill.Rows query(String sql, long rowsWanted, Duration timeout, SkillContext context, Reader reader)
            throws SQLException {
        String bare = QUOTED.matcher(sql).replaceAll(" ");
        // The driver would run the first statement and drop the rest without a word.
        if (!ONE_STATEMENT.matcher(bare).matches() || !QUERY.matcher(bare).matches()) {
            throw ReadOnlyDatabase.rejected("Send one SELECT statement. The tables are described in sqlite_schema.");
        }
        SQLiteConfig config = new SQLiteConfig();
        config.setReadOnly(true);
        try (SQLiteConnection connection = (SQLiteConnection) config.createConnection("jdbc:sqlite:" + file.toUri())) {
            connection.setLimit(SQLiteLimits.SQLITE_LIMIT_ATTACHED, 0);
            connection.setLimit(SQLiteLimits.SQLITE_LIMIT_LENGTH, LONGEST_VALUE);
            stopAfter(connection, timeout, context);
            try (PreparedStatement statement = connection.prepareStatement(sql);
                    ResultSet results = statement.executeQuery()) {
                return reader.read(results);
            } catch (SQLException e) {
                throw switch (SQLiteErrorCode.getErrorCode(e.getErrorCode())) {
                    case SQLITE_BUSY, SQLITE_IOERR -> throw e;
                    case SQLITE_INTERRUPT -> ReadOnlyDatabase.timedOut(timeout);
                    default -> ReadOnlyDatabase.rejected(String.valueOf(e.getMessage()));
                };
            }
        }
    }

    private static void stopAfter(Connection connection, Duration timeout, SkillContext context) throws SQLException {
        long deadline = System.nanoTime() + timeout.toNanos();
        AtomicBoolean cancelled = new AtomicBoolean();
        context.onCancel(() -> cancelled.set(true));
        ProgressHandler.setHandler(connection, 1_000, new ProgressHandler() {
            @Override
            protected int progress() {
                return cancelled.get() || System.nanoTime() - deadline > 0 ? 1 : 0;
            }
        });
    }
}
