package dev.agentharness.core.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.agentharness.core.error.HarnessException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;

/** What plain Java types mean without annotations: sealed types carry a tag, and a record's primitives are required. */
final class Conventions extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1L;

    /** Read by reflection, because the factory methods of these settings differ between Jackson versions. */
    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    private interface Tagged {}

    private final boolean requirePrimitives;

    Conventions(boolean requirePrimitives) {
        this.requirePrimitives = requirePrimitives;
    }

    /** The property that names the subtype of a sealed type with no {@link JsonTypeInfo}, or null for other types. */
    static @Nullable String tagOf(Class<?> type) {
        if (!type.isSealed()
                || !Modifier.isAbstract(type.getModifiers())
                || type.isEnum()
                || isPlatform(type)
                || type.isAnnotationPresent(JsonTypeInfo.class)) {
            return null;
        }
        boolean taken = leaves(type).stream()
                .flatMap(leaf -> Arrays.stream(leaf.getDeclaredFields()))
                .anyMatch(field -> field.getName().equals("type"));
        return taken ? "_type" : "type";
    }

    static List<Class<?>> leaves(Class<?> type) {
        return type.isSealed() && !type.isEnum()
                ? Arrays.stream(type.getPermittedSubclasses())
                        .flatMap(child -> leaves(child).stream())
                        .toList()
                : List.of(type);
    }

    /** The outermost tagged type that a class belongs to, or else the class itself. */
    static Class<?> sealedRoot(Class<?> type) {
        return Stream.<Class<?>>concat(Arrays.stream(type.getInterfaces()), Stream.ofNullable(type.getSuperclass()))
                .filter(parent -> tagOf(parent) != null)
                .findFirst()
                .<Class<?>>map(Conventions::sealedRoot)
                .orElse(type);
    }

    static boolean isPlatform(Class<?> type) {
        return type.isPrimitive() || type.getName().startsWith("java.") || JsonNode.class.isAssignableFrom(type);
    }

    @Override
    public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(MapperConfig<?> config, Annotated annotated) {
        JsonTypeInfo.Value declared = super.findPolymorphicTypeInfo(config, annotated);
        if (declared != null) {
            if (declared.getIdType() == JsonTypeInfo.Id.CLASS
                    || declared.getIdType() == JsonTypeInfo.Id.MINIMAL_CLASS) {
                throw new HarnessException(
                        "UNSUPPORTED_TYPE",
                        annotated.getName()
                                + " is tagged by class name, which would let data choose a class to load. Use JsonTypeInfo.Id.NAME or a sealed type.");
            }
            return declared;
        }
        String tag = annotated instanceof AnnotatedClass ? tagOf(annotated.getRawType()) : null;
        return tag == null
                ? null
                : JsonTypeInfo.Value.from(Tagged.class.getAnnotation(JsonTypeInfo.class))
                        .withPropertyName(tag);
    }

    @Override
    public @Nullable Boolean hasRequiredMarker(MapperConfig<?> config, AnnotatedMember member) {
        if (requirePrimitives
                && member.getDeclaringClass().isRecord()
                && member.getRawType().isPrimitive()) {
            return true;
        }
        return super.hasRequiredMarker(config, member);
    }
}
