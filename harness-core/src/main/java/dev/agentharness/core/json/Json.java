package dev.agentharness.core.json;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.agentharness.core.error.InvalidValueException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.cfg.MutableConfigOverride;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.type.LogicalType;

/** The library's Jackson settings. Each one that matters is explicit, because defaults differ between versions. */
public final class Json {
    private static final JsonMapper STORED = JsonMapper.builder(JsonFactory.builder()
                    // Sizes are checked by whoever hands the bytes in, against limits that users can set.
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .maxNameLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .annotationIntrospector(new Conventions(false))
            .addModule(new SimpleModule("ordered-sets").addAbstractTypeMapping(Set.class, LinkedHashSet.class))
            // A class with no visible property would otherwise be stored as {} and come back empty.
            .enable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
            // Likewise a final field with a getter, such as a bean's list.
            .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
            // Stored values must still load after a field was added or removed.
            .disable(
                    DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                    DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
            .disable(EnumFeature.READ_ENUMS_USING_TO_STRING, EnumFeature.WRITE_ENUMS_USING_TO_STRING)
            .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    private Json() {}

    /** The mapper for values that the library wrote itself. Trees keep decimals exact. */
    public static JsonMapper mapper() {
        return STORED;
    }

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** The tree of a value's JSON text, so that it equals the tree read back from the store. */
    public static JsonNode tree(@Nullable Object value) {
        return STORED.readTree(STORED.writeValueAsBytes(value));
    }

    /**
     * Parses text from outside, such as a model's arguments.
     *
     * @throws InvalidValueException if it is not one JSON value, or repeats a key
     */
    public static JsonNode parse(String text) {
        try {
            JsonNode tree = strict().readTree(text);
            if (tree.isMissingNode()) {
                throw new InvalidValueException(List.of("not valid JSON: the text is empty"));
            }
            return tree;
        } catch (JacksonException e) {
            throw new InvalidValueException(List.of("not valid JSON: " + e.getOriginalMessage()));
        }
    }

    /** Writes only what can be set again, and reads a missing collection as an empty one. */
    static JsonMapper settable() {
        return Settable.MAPPER;
    }

    /**
     * The JSON of a value that is meant to fit {@code schema}, when its declared type is not at hand.
     *
     * @throws InvalidValueException if it does not fit
     */
    public static JsonNode conforming(@Nullable Object value, JsonSchema schema) {
        try {
            return schema.conform(JsonType.of(Object.class).asState().toTree(value));
        } catch (InvalidValueException untagged) {
            return schema.conform(JsonType.undeclared().toTree(value));
        }
    }

    private static final class Settable {
        static final JsonMapper MAPPER = STORED.rebuild()
                .enable(MapperFeature.REQUIRE_SETTERS_FOR_GETTERS)
                .withConfigOverride(List.class, Settable::neverNull)
                .withConfigOverride(Set.class, Settable::neverNull)
                .withConfigOverride(Collection.class, Settable::neverNull)
                .withConfigOverride(Map.class, Settable::neverNull)
                .build();

        private static void neverNull(MutableConfigOverride type) {
            type.setNullHandling(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY));
        }
    }

    static JsonMapper strict() {
        return Strict.MAPPER;
    }

    /** For input from models and people: takes "3" for 3, and refuses whatever would lose or invent data. */
    private static final class Strict {
        static final JsonMapper MAPPER = STORED.rebuild()
                .annotationIntrospector(new Conventions(true))
                .enable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .enable(EnumFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .withCoercionConfig(
                        LogicalType.Boolean, to -> to.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail))
                .build();
    }
}
