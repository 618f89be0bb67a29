package dev.agentharness.core.json;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.error.InvalidValueException;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * A Java type, generics included, with its JSON form, schema and constraints. Immutable and safe to share.
 *
 * @param <T> the type of the values
 */
public final class JsonType<T> {
    private static final ClassValue<JsonType<?>> OF_CLASS = new ClassValue<>() {
        @Override
        protected JsonType<?> computeValue(Class<?> type) {
            return new JsonType<>(type);
        }
    };

    private final JavaType type;
    private final JsonMapper mapper;
    private final Lazy<ObjectReader> reader;
    private final Lazy<ObjectWriter> writer;
    private final Lazy<ObjectReader> strictReader;
    private final Lazy<JsonSchema> schema;
    private final Lazy<JsonType<T>> masked;
    private final @Nullable JsonSchema declaredSchema;
    private final Predicate<T> exact;

    private JsonType(Type declared) {
        this(declared, Json.mapper());
    }

    JsonType(Type declared, JsonMapper mapper) {
        this(declared, mapper, null, value -> false);
    }

    private JsonType(Type declared, JsonMapper mapper, @Nullable JsonSchema declaredSchema, Predicate<T> exact) {
        this.exact = exact;
        this.mapper = mapper;
        this.declaredSchema = declaredSchema;
        JavaType resolved = Json.mapper().constructType(declared);

        this.type = resolved;
        this.reader = new Lazy<>(() -> mapper.readerFor(resolved));
        this.writer = new Lazy<>(() -> mapper.writerFor(resolved));
        this.strictReader = new Lazy<>(() -> Json.strict().readerFor(resolved));
        this.masked =
                new Lazy<>(() -> resolved.hasRawClass(String.class) ? this : new JsonType<>(resolved, Masking.MAPPER));
        this.schema = new Lazy<>(
                () -> declaredSchema != null ? declaredSchema : JsonSchema.of(TypeSchemas.generate(resolved)));
    }

    @SuppressWarnings("unchecked") // The cache holds each class's own JsonType.
    public static <T> JsonType<T> of(Class<T> type) {
        return (JsonType<T>) OF_CLASS.get(type);
    }

    public static <T> JsonType<T> of(TypeReference<T> type) {
        return new JsonType<>(type.getType());
    }

    /** JSON that has no Java type, and must fit the schema. */
    public static JsonType<JsonNode> of(JsonSchema schema) {
        return new JsonType<>(JsonNode.class, Json.mapper(), schema, value -> false);
    }

    /** For a type found by reflection. */
    public static JsonType<?> of(Type type) {
        return type instanceof Class<?> plain ? of(plain) : new JsonType<>(type);
    }

    /** This type as state: derived getters are not written, and a null or missing collection is read as an empty one. */
    public JsonType<T> asState() {
        return new JsonType<>(type, Json.settable(), declaredSchema, exact);
    }

    /** This type, for values that nobody changes and that decode to their equals. Those that match are not {@linkplain #reread read again}. */
    public JsonType<T> exactIf(Predicate<T> rule) {
        return new JsonType<>(type, mapper, declaredSchema, rule);
    }

    /** This type for writing alone, with its {@link Sensitive} fields masked. */
    public JsonType<T> masked() {
        return masked.get();
    }

    /** The names of its {@link Sensitive} fields at any depth, for masking JSON whose type is not at hand. */
    public Set<String> sensitiveNames() {
        return Masking.sensitiveNames(type);
    }

    /** For writing a value whose declared type is not at hand: as state, with each member of a sealed type tagged wherever it stands. */
    public static JsonType<Object> undeclared() {
        return Tagging.UNDECLARED;
    }

    public JavaType javaType() {
        return type;
    }

    public JsonSchema schema() {
        return schema.get();
    }

    /** The value's JSON, in UTF-8. */
    public byte[] encode(@Nullable T value) {
        try {
            return writer.get().writeValueAsBytes(value);
        } catch (JacksonException e) {
            throw unusable("written as", e);
        }
    }

    /** Reads what {@link #encode} wrote, perhaps for an earlier version of the type: unknown fields are skipped. */
    public T decode(byte[] json) {
        try {
            return reader.get().readValue(json);
        } catch (JacksonException e) {
            throw unusable("read from", e);
        }
    }

    /** The value as a later process will see it, given that {@code json} is its encoding. */
    public T reread(T value, byte[] json) {
        return type.hasRawClass(String.class) || (value != null && exact.test(value)) ? value : decode(json);
    }

    public JsonNode toTree(@Nullable T value) {
        return value instanceof String text
                ? JsonNodeFactory.instance.stringNode(text)
                : Json.mapper().readTree(encode(value));
    }

    public T fromTree(JsonNode tree) {
        // Through bytes, so that untyped numbers get the classes that decode() gives them.
        return tree.isString() && type.hasRawClass(String.class)
                ? cast(tree.stringValue())
                : decode(Json.mapper().writeValueAsBytes(tree));
    }

    /**
     * Reads and validates text from a model or a person.
     *
     * @throws InvalidValueException naming every wrong field
     */
    public T parse(String json) {
        T value;
        try {
            value = strictReader.get().readValue(json);
        } catch (JacksonException firstFault) {
            // Jackson stops at the first fault. The schema finds them all, and also accepts 3.0 for 3.
            value = parseConformed(schema().conform(Json.parse(json)));
        }
        if (value == null) {
            throw new InvalidValueException(List.of("a value is required, not null"));
        }
        return validate(value);
    }

    /**
     * Checks the jakarta.validation constraints of the value and of everything inside it, or its declared schema.
     *
     * @throws InvalidValueException naming every wrong field
     */
    public T validate(T value) {
        if (declaredSchema != null) {
            return fromTree(declaredSchema.conform(toTree(value)));
        }
        List<String> problems = Constraints.violations(value, type);
        if (!problems.isEmpty()) {
            throw new InvalidValueException(problems);
        }
        return value;
    }

    private T parseConformed(JsonNode tree) {
        try {
            return strictReader.get().readValue(tree.toString());
        } catch (JacksonException e) {
            throw new InvalidValueException(List.of(FaultPath.of(e) + e.getOriginalMessage()));
        }
    }

    private HarnessException unusable(String verb, JacksonException e) {
        return new HarnessException(
                "UNSUPPORTED_TYPE",
                this + " cannot be " + verb + " JSON: "
                        + FaultPath.cycle(e).orElseGet(() -> FaultPath.of(e) + e.getOriginalMessage()),
                e);
    }

    @SuppressWarnings("unchecked") // Called when T is String.
    private T cast(String text) {
        return (T) text;
    }

    @Override
    public String toString() {
        return type.toCanonical();
    }
}
