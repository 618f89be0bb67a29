package dev.agentharness.memory;

import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** A table with a pgvector column. BM25 is worked out in SQL, since PostgreSQL's own ranking ignores how rare a word is. */
final class PostgresIndex implements Index {
    /** Finds pgvector in any schema. Each query is planned for its tenant, whose sizes differ widely. */
    private static final String SETTINGS = """
            SELECT set_config('search_path', current_setting('search_path') || ', ' || extnamespace::regnamespace, true),
              set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true)
            FROM pg_extension WHERE extname = 'vector'""";

    private static final String COLUMNS = "entry, topic, model, vector_send(embedding)";
    private static final String HITS =
            "SELECT " + COLUMNS + ", score FROM best JOIN harness_memory USING (id) ORDER BY score DESC, id DESC";

    /** Lucene's form of BM25, with k1 = 1.2 and b = 0.75. */
    private static final String BY_TEXT = """
            WITH scope AS MATERIALIZED (SELECT count(*)::float8 AS size, avg(cardinality(terms))::float8 AS usual FROM harness_memory WHERE %1$s),
            found AS MATERIALIZED (
              SELECT id, term, cardinality(terms) AS length, cardinality(array_positions(terms, term))::float8 AS often
              FROM harness_memory, unnest(?::text[]) AS term WHERE %1$s AND terms && ?::text[] AND term = ANY (terms)),
            rarity AS (SELECT term, ln(1 + (size - count(*) + 0.5) / (count(*) + 0.5)) AS weight FROM found, scope GROUP BY term, size),
            best AS (
              SELECT id, sum(weight * often / (often + 1.2 * (0.25 + 0.75 * length / usual)))::real AS score
              FROM found JOIN rarity USING (term), scope GROUP BY id ORDER BY score DESC, id DESC LIMIT ?)
            """;

    private static final String BY_VECTOR = """
            WITH best AS (
              SELECT id, CASE WHEN model = ? THEN -(embedding <#> (SELECT ?::real[]::vector)) ELSE 'Infinity' END AS score
              FROM harness_memory WHERE %s ORDER BY score DESC, id DESC LIMIT ?)
            """;

    private static final String PUT = """
            INSERT INTO harness_memory (id, tenant, owner, topic, model, expires, terms, entry, embedding)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?::real[], '{}')::vector)
            ON CONFLICT (id) DO UPDATE SET topic = excluded.topic, model = excluded.model, expires = excluded.expires,
              terms = excluded.terms, entry = excluded.entry, embedding = excluded.embedding""";

    private final Tables tables;

    PostgresIndex(DataSource pool) {
        this.tables = new Tables(pool, true).migrated("memory");
    }

    @Override
    public <T> T read(Index.Work<View, T> work) {
        return tables.read(session -> {
            session.script(SETTINGS);
            return work.apply(new Queries(session));
        });
    }

    @Override
    public <T> T write(Index.Work<Edit, T> work) {
        return tables.write(session -> {
            session.script(SETTINGS
                    + "; SELECT pg_advisory_xact_lock(hashtext('harness_memory'), hashtext(current_schema()))");
            return work.apply(new Queries(session));
        });
    }

    @Override
    public void close() {}

    private record Queries(Tables.Session session) implements Edit {
        @Override
        public List<Row> rows(Where where, int limit) throws SQLException {
            return session.query(
                    "SELECT " + COLUMNS + " FROM harness_memory WHERE " + sql(where) + " ORDER BY id DESC LIMIT ?",
                    parameters(where, limit),
                    Queries::row);
        }

        @Override
        public List<Hit> byText(Where where, List<String> terms, int limit) throws SQLException {
            String[] array = terms.toArray(String[]::new);
            return session.query(
                    BY_TEXT.formatted(sql(where)) + HITS, parameters(where, array, where, array, limit), Queries::hit);
        }

        @Override
        public List<Hit> byVector(Where where, String model, float[] vector, int limit) throws SQLException {
            return session.query(
                    BY_VECTOR.formatted(sql(where)) + HITS, parameters(model, vector, where, limit), Queries::hit);
        }

        @Override
        public String models() throws SQLException {
            return session
                    .query("SELECT models FROM harness_memory_models", List.of(), row -> row.getString(1))
                    .stream()
                    .findFirst()
                    .orElse("[]");
        }

        @Override
        public void models(String json) throws SQLException {
            session.update(
                    "INSERT INTO harness_memory_models VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET models = excluded.models",
                    List.of(List.of(json)));
        }

        @Override
        public void put(Collection<Row> rows) throws SQLException {
            session.update(
                    PUT,
                    rows.stream()
                            .map(row -> parameters(
                                    row.id(),
                                    row.entry().tenant(),
                                    row.entry().user(),
                                    row.topic(),
                                    row.model(),
                                    row.entry().expiresAt().toEpochMilli(),
                                    Words.of(row.entry().lesson().text()).toArray(String[]::new),
                                    Row.ENTRY.encode(row.entry()),
                                    row.vector()))
                            .toList());
        }

        @Override
        public int delete(Where where) throws SQLException {
            return session.update("DELETE FROM harness_memory WHERE " + sql(where), List.of(parameters(where)));
        }

        private static Hit hit(ResultSet row) throws SQLException {
            return new Hit(row(row), row.getDouble(5));
        }

        private static Row row(ResultSet row) throws SQLException {
            // Four bytes of header, and then the numbers.
            byte[] sent = requireNonNullElse(row.getBytes(4), new byte[4]);
            float[] vector = new float[sent.length / Float.BYTES - 1];
            ByteBuffer.wrap(sent).position(4).asFloatBuffer().get(vector);
            return new Row(Row.ENTRY.decode(row.getBytes(1)), row.getString(2), row.getString(3), vector);
        }

        private static String sql(Where where) {
            return where.conditions().stream()
                    .map(condition -> condition.field()
                            + switch (condition.test()) {
                                case IS -> " = ?";
                                case IS_NOT -> " <> ?";
                                case ONE_OF -> " = ANY (?)";
                                case BELOW -> " < ?";
                                case LATER_THAN -> " > ?";
                                case NOT_LATER_THAN -> " <= ?";
                            })
                    .collect(Collectors.joining(" AND "));
        }

        private static List<Object> parameters(Object... values) {
            return Stream.of(values)
                    .flatMap(value -> value instanceof Where where
                            ? where.conditions().stream().map(Where.Condition::value)
                            : Stream.of(value))
                    .toList();
        }
    }
}
