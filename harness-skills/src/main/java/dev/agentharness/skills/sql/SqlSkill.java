package dev.agentharness.skills.sql;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.Effect;
import dev.agentharness.core.json.Json;
import dev.agentharness.skills.BaseSkill;
import dev.agentharness.skills.SkillContext;
import dev.agentharness.skills.SkillSpec;
import jakarta.validation.constraints.NotBlank;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import tools.jackson.databind.JsonNode;

/**
 * Runs one query that a model wrote. The database itself, not a parser, keeps it from writing. A query that the database
 * rejects goes back to the model with the reason.
 */
public final class SqlSkill extends BaseSkill<SqlSkill.Query, SqlSkill.Rows> {
    /** The skill's arguments. */
    public record Query(
            @NotBlank @JsonPropertyDescription("One SELECT statement")
            String sql) {}

    /** The skill's result. {@code truncated} says that there were more rows than fit. */
    public record Rows(List<String> columns, List<List<JsonNode>> rows, boolean truncated) {}

    private static final int MAX_RESULT_BYTES = 1 << 20;

    private final ReadOnlyDatabase database;
    private final int maxRows;
    private final Duration timeout;

    private SqlSkill(SkillSpec spec, ReadOnlyDatabase database, int maxRows, Duration timeout) {
        super(spec);
        if (maxRows < 1 || timeout.toMillis() < 1) {
            throw new IllegalArgumentException("The row cap and the timeout must be positive.");
        }
        this.database = database;
        this.maxRows = maxRows;
        this.timeout = timeout;
    }

    /** Up to 200 rows in 10 seconds. Describe the tables in {@code description}. */
    public static SqlSkill sqlite(String name, String description, Path file) {
        return of(name, description + " (SQLite, read-only)", new ReadOnlySqlite(file));
    }

    /**
     * As {@link #sqlite}. The model can read whatever the pool's role can, so give it a role of its own. One that can
     * reach the server's files or programs, as a superuser can, is refused.
     */
    public static SqlSkill postgres(String name, String description, DataSource pool) {
        return of(name, description + " (PostgreSQL, read-only)", new ReadOnlyPostgres(pool));
    }

    private static SqlSkill of(String name, String description, ReadOnlyDatabase database) {
        return new SqlSkill(SkillSpec.of(name, description, Effect.READ_ONLY), database, 200, Duration.ofSeconds(10));
    }

    public SqlSkill withLimits(int rows, Duration time) {
        return new SqlSkill(spec(), database, rows, time);
    }

    @Override
    protected Rows doExecute(Query query, SkillContext context) throws SQLException {
        Rows rows = database.query(query.sql(), maxRows + 1L, timeout, context, this::read);
        if (rows.truncated()) {
            context.warn("There are more rows than these " + rows.rows().size() + ". Narrow the query, or aggregate.");
        }
        return rows;
    }

    private Rows read(ResultSet results) throws SQLException {
        ResultSetMetaData shape = results.getMetaData();
        List<String> columns = new ArrayList<>();
        for (int i = 1; i <= shape.getColumnCount(); i++) {
            columns.add(shape.getColumnLabel(i));
        }
        List<List<JsonNode>> rows = new ArrayList<>();
        for (long size = 0; results.next(); ) {
            List<JsonNode> row = new ArrayList<>();
            for (int i = 1; i <= columns.size(); i++) {
                Object value = results.getObject(i);
                JsonNode cell = Json.tree(
                        value == null || value instanceof Number || value instanceof Boolean || value instanceof byte[]
                                ? value
                                : results.getString(i));
                size += cell.toString().length();
                row.add(cell);
            }
            if (rows.size() == maxRows || size > MAX_RESULT_BYTES) {
                return new Rows(columns, rows, true);
            }
            rows.add(row);
        }
        return new Rows(columns, rows, false);
    }
}
