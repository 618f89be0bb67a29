package dev.agentharness.memory;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.Caller;
import dev.agentharness.core.Page;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.store.PayloadCodec;
import dev.agentharness.core.store.RunStore;
import dev.agentharness.skills.Skill;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Typed values, such as preferences, in the runs' database. Thread-safe. It holds no connection, and needs no closing. */
public final class StructuredMemory {
    /**
     * A value as it is listed.
     *
     * @param user null if the tenant shares it
     */
    public record Value(@Nullable String user, String key, JsonNode value, Instant updatedAt) {}

    private static final int MAX_BYTES = 64 * 1024;
    private static final int MAX_PAGE = 1_000;
    private static final String ONE = " WHERE tenant = ? AND shared = ? AND owner = ? AND name = ?";
    private static final String PUT = """
            INSERT INTO harness_values (tenant, shared, owner, name, value, updated_at) VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT (tenant, shared, owner, name) DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at""";

    private record Place(String tenant, int shared, String owner, String name) {
        static Place of(MemoryScope scope, String name) {
            return new Place(scope.tenant(), scope.user() == null ? 1 : 0, requireNonNullElse(scope.user(), ""), name);
        }

        static Place of(Caller caller, MemoryKey<?> key) {
            return of(key.shared() ? MemoryScope.wholeTenant(caller.tenant()) : MemoryScope.of(caller), key.name());
        }

        List<Object> and(Object... more) {
            return Stream.concat(Stream.of(tenant, shared, owner, name), Stream.of(more))
                    .toList();
        }

        /** No part holds a line break. */
        String text() {
            return String.join("\n", "value", tenant, String.valueOf(shared), owner, name);
        }
    }

    private final Tables tables;
    private final @Nullable PayloadCodec codec;

    private StructuredMemory(Tables tables, @Nullable PayloadCodec codec) {
        this.tables = tables;
        this.codec = codec;
    }

    /** In the file that you give to {@link RunStore#sqlite}. */
    public static StructuredMemory sqlite(Path file) {
        return new StructuredMemory(Tables.sqlite(file).migrated("values"), null);
    }

    /** In the pool that you give to {@link RunStore#postgres}. It does not need pgvector. */
    public static StructuredMemory postgres(DataSource pool) {
        return new StructuredMemory(new Tables(pool, true).migrated("values"), null);
    }

    /** This memory with every value passed through {@code value}. Tenants, users and keys stay readable. */
    public StructuredMemory encodedWith(PayloadCodec value) {
        return new StructuredMemory(tables, value);
    }

    /** The skills {@code recall} and, unless all the keys are shared, {@code remember}: for these keys and their caller. */
    public List<Skill<?, ?>> skills(MemoryKey<?>... keys) {
        return new ValueSkills(this, List.of(keys)).all();
    }

    /** Validates and stores a value of up to 64 KiB. It is on disk when this returns. */
    public <T> void put(Caller caller, MemoryKey<T> key, T value) {
        store(List.of(row(caller, key, value)));
    }

    <T> List<Object> row(Caller caller, MemoryKey<T> key, T value) {
        byte[] json = key.type().encode(key.type().validate(requireNonNull(value, "value")));
        if (json.length > MAX_BYTES) {
            throw new IllegalArgumentException(
                    "The value of \"" + key.name() + "\" has " + json.length + " bytes, and the limit is " + MAX_BYTES);
        }
        Place place = Place.of(caller, key);
        return place.and(codec == null ? json : codec.encode(json, place.text()), System.currentTimeMillis());
    }

    void store(List<List<Object>> rows) {
        tables.write(session -> session.update(PUT, rows));
    }

    /** In a skill, pass {@code context.caller()}. */
    public <T> Optional<T> get(Caller caller, MemoryKey<T> key) {
        Place place = Place.of(caller, key);
        return tables
                .read(session ->
                        session.query("SELECT value FROM harness_values" + ONE, place.and(), row -> row.getBytes(1)))
                .stream()
                .findFirst()
                .map(stored -> key.type().decode(decoded(stored, place)));
    }

    /** In order of user and key, with shared values last. {@code after} is null, or the last page's {@code next}. */
    public Page<Value> list(MemoryScope scope, @Nullable String after, int limit) {
        if (limit < 1 || limit > MAX_PAGE) {
            throw new IllegalArgumentException("A limit must be from 1 to " + MAX_PAGE + ", not " + limit);
        }
        // A position is whether the value is shared, its key and its user.
        Matcher from = Pattern.compile("([01]):([\\w.-]*):(\\P{Cc}*)").matcher(requireNonNullElse(after, "0::"));
        if (!from.matches()) {
            throw new IllegalArgumentException("\"after\" must be null, or the \"next\" of a page");
        }
        List<Object> parameters = new ArrayList<>(parameters(scope));
        parameters.addAll(List.of(Integer.parseInt(from.group(1)), from.group(3), from.group(2), limit + 1));
        List<Value> values = tables.read(session -> session.query(
                "SELECT shared, owner, name, value, updated_at FROM harness_values" + where(scope)
                        + " AND (shared, owner, name) > (?, ?, ?) ORDER BY shared, owner, name LIMIT ?",
                parameters,
                row -> {
                    Place place = new Place(scope.tenant(), row.getInt(1), row.getString(2), row.getString(3));
                    return new Value(
                            place.shared() == 1 ? null : place.owner(),
                            place.name(),
                            JsonType.of(JsonNode.class).decode(decoded(row.getBytes(4), place)),
                            Instant.ofEpochMilli(row.getLong(5)));
                }));
        if (values.size() <= limit) {
            return new Page<>(values, Optional.empty());
        }
        Value last = values.get(limit - 1);
        return new Page<>(
                values.subList(0, limit),
                Optional.of(
                        (last.user() == null ? "1:" : "0:") + last.key() + ":" + requireNonNullElse(last.user(), "")));
    }

    /** Erases a user's values, or all of a tenant's, and says how many. */
    public int erase(MemoryScope scope) {
        return tables.write(
                session -> session.update("DELETE FROM harness_values" + where(scope), List.of(parameters(scope))));
    }

    /** Erases one value: the user's, or for a whole tenant the shared one. False if there is none. */
    public boolean erase(MemoryScope scope, String key) {
        Place place = Place.of(scope, MemoryKey.of(key, String.class).name());
        return tables.write(session -> session.update("DELETE FROM harness_values" + ONE, List.of(place.and()))) > 0;
    }

    private byte[] decoded(byte[] stored, Place place) {
        return codec == null ? stored : codec.decode(stored, place.text());
    }

    private static String where(MemoryScope scope) {
        return " WHERE tenant = ?" + (scope.user() == null ? "" : " AND shared = 0 AND owner = ?");
    }

    private static List<String> parameters(MemoryScope scope) {
        return scope.user() == null ? List.of(scope.tenant()) : List.of(scope.tenant(), scope.user());
    }
}
