package dev.agentharness.graph.state;

import static java.util.Objects.requireNonNullElse;

import dev.agentharness.core.error.HarnessException;
import dev.agentharness.core.json.Json;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;

/** Takes a record apart and puts it together. */
final class RecordShape {
    private static final ClassValue<Optional<RecordShape>> SHAPES = new ClassValue<>() {
        @Override
        protected Optional<RecordShape> computeValue(Class<?> type) {
            return Optional.of(type)
                    .filter(Class::isRecord)
                    .map(RecordShape::new)
                    .filter(RecordShape::open);
        }
    };

    private final Class<?> type;
    private final RecordComponent[] components;
    private final Constructor<?> constructor;

    private RecordShape(Class<?> type) {
        this.type = type;
        this.components = type.getRecordComponents();
        try {
            this.constructor = type.getDeclaredConstructor(
                    Arrays.stream(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
        } catch (NoSuchMethodException e) {
            throw new LinkageError("Every record has its canonical constructor", e);
        }
    }

    /** Empty if the class is no record, or its module does not let us in. */
    static Optional<RecordShape> of(Class<?> type) {
        return SHAPES.get(type);
    }

    private boolean open() {
        return constructor.trySetAccessible()
                && Arrays.stream(components)
                        .allMatch(component -> component.getAccessor().trySetAccessible());
    }

    /** Whether no Jackson annotation makes its JSON differ from its components. */
    boolean isPlain() {
        return Stream.<AnnotatedElement[]>of(
                        new AnnotatedElement[] {type},
                        type.getInterfaces(),
                        type.getDeclaredFields(),
                        type.getMethods(),
                        type.getDeclaredConstructors())
                .flatMap(Arrays::stream)
                .flatMap(element -> Arrays.stream(element.getAnnotations()))
                .map(Annotation::annotationType)
                .noneMatch(kind ->
                        kind.getName().contains(".jackson.") && !kind.getName().endsWith("Description"));
    }

    List<JavaType> typesIn(JavaType declared) {
        return Arrays.stream(components)
                .map(component -> Json.mapper()
                        .getTypeFactory()
                        .resolveMemberType(component.getGenericType(), declared.getBindings()))
                .toList();
    }

    int size() {
        return components.length;
    }

    String name(int index) {
        return components[index].getName();
    }

    Object get(Object record, int index) {
        try {
            return components[index].getAccessor().invoke(record);
        } catch (ReflectiveOperationException e) {
            throw failure(e);
        }
    }

    Object construct(@Nullable Object[] values) {
        try {
            return constructor.newInstance(values);
        } catch (ReflectiveOperationException e) {
            throw failure(e);
        }
    }

    private HarnessException failure(ReflectiveOperationException e) {
        Throwable cause = requireNonNullElse(e.getCause(), e);
        return new HarnessException("UNSUPPORTED_TYPE", type.getName() + " threw " + cause, cause);
    }
}
