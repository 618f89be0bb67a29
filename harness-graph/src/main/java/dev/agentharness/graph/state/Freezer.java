package dev.agentharness.graph.state;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;

/** Makes values safe to share between nodes and branches: changing a frozen one throws instead of getting lost. */
final class Freezer {
    /** What {@link #freeze} gives for a value that cannot be made immutable, such as a bean or an array. */
    static final Object MUTABLE = new Object();

    private static final Set<Class<?>> SCALARS = Set.of(
            String.class,
            Boolean.class,
            Character.class,
            Byte.class,
            Short.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class,
            BigDecimal.class,
            BigInteger.class,
            UUID.class,
            URI.class);

    private static final Set<Class<?>> IMMUTABLE_COLLECTIONS = Stream.of(
                    List.of(),
                    List.of(1),
                    Set.of(),
                    Set.of(1),
                    Map.of(),
                    Map.of(1, 1),
                    Collections.unmodifiableList(new ArrayList<>()),
                    Collections.unmodifiableSet(new HashSet<>()),
                    Collections.unmodifiableMap(new HashMap<>()))
            .map(Object::getClass)
            .collect(Collectors.toUnmodifiableSet());

    private Freezer() {}

    /** For a value that has just been decoded, so that nobody else holds what an unmodifiable view wraps. */
    static boolean isImmutable(@Nullable Object value) {
        if (value == null
                || SCALARS.contains(value.getClass())
                || value instanceof Enum
                || value.getClass().getPackageName().equals("java.time")) {
            return true;
        }
        if (value instanceof Optional<?> optional) {
            return isImmutable(optional.orElse(null));
        }
        if (IMMUTABLE_COLLECTIONS.contains(value.getClass())) {
            return (value instanceof Map<?, ?> map
                            ? Stream.concat(map.keySet().stream(), map.values().stream())
                            : ((Collection<?>) value).stream())
                    .allMatch(Freezer::isImmutable);
        }
        return RecordShape.of(value.getClass())
                .filter(shape -> IntStream.range(0, shape.size()).allMatch(i -> isImmutable(shape.get(value, i))))
                .isPresent();
    }

    static @Nullable Object freeze(@Nullable Object value, JavaType declared) {
        if (isImmutable(value)) {
            return value;
        }
        // Checked afterwards, because a record's constructor may copy what it is given into something mutable.
        Object frozen = wrap(value, declared);
        return isImmutable(frozen) ? frozen : MUTABLE;
    }

    private static @Nullable Object wrap(@Nullable Object value, JavaType declared) {
        JavaType content = requireNonNullElse(
                declared.getContentType(), JsonType.of(Object.class).javaType());
        Class<?> raw = declared.getRawClass();
        if (value instanceof List<?> list && raw.isAssignableFrom(List.class)) {
            return Collections.unmodifiableList(wrapAll(list, content, new ArrayList<>()));
        }
        if (value instanceof Set<?> set && raw.isAssignableFrom(Set.class)) {
            return Collections.unmodifiableSet(wrapAll(set, content, new LinkedHashSet<>()));
        }
        if (value instanceof Map<?, ?> map && raw.isAssignableFrom(Map.class)) {
            Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
            map.forEach((key, item) -> copy.put(key, wrap(item, content)));
            return Collections.unmodifiableMap(copy);
        }
        RecordShape shape =
                value == null ? null : RecordShape.of(value.getClass()).orElse(null);
        if (value == null || shape == null) {
            return value;
        }
        List<JavaType> types = shape.typesIn(
                declared.hasRawClass(value.getClass())
                        ? declared
                        : Json.mapper().constructType(value.getClass()));
        return shape.construct(IntStream.range(0, shape.size())
                .mapToObj(i -> wrap(shape.get(value, i), types.get(i)))
                .toArray());
    }

    private static <C extends Collection<@Nullable Object>> C wrapAll(Collection<?> items, JavaType type, C into) {
        items.forEach(item -> into.add(wrap(item, type)));
        return into;
    }
}
