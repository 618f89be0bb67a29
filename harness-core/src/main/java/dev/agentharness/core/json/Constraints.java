package dev.agentharness.core.json;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.agentharness.core.error.InvalidValueException;
import jakarta.validation.Constraint;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.ElementKind;
import jakarta.validation.Path;
import jakarta.validation.Validation;
import jakarta.validation.Validator;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.hibernate.validator.HibernateValidator;
import org.hibernate.validator.messageinterpolation.ParameterMessageInterpolator;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;

/**
 * Checks jakarta.validation constraints at every depth, with or without {@code @Valid}, because the schema shows them
 * at every depth. The validator takes a third of a second to start, so types with no constraint never reach it.
 */
final class Constraints {
    private static final int DEEPEST = 500;

    private record Shape(boolean constrained, List<Field> nested) {}

    private static final ClassValue<Shape> SHAPES = new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            return shapeOf(type);
        }
    };

    private Constraints() {}

    static List<String> violations(@Nullable Object value, JavaType type) {
        if (isScalar(type.getRawClass())) {
            return List.of();
        }
        Set<String> problems = new TreeSet<>();
        check(value, "", 0, problems);
        return List.copyOf(problems);
    }

    static List<String> violations(Object target, Method method, @Nullable Object[] arguments, List<String> names) {
        if (Arrays.stream(method.getParameters())
                .noneMatch(
                        parameter -> hasConstraint(parameter) || hasConstraintInside(parameter.getAnnotatedType()))) {
            return List.of();
        }
        List<String> problems = new ArrayList<>();
        for (ConstraintViolation<Object> violation :
                Started.VALIDATOR.forExecutables().validateParameters(target, method, arguments)) {
            for (Path.Node node : violation.getPropertyPath()) {
                if (node.getKind() == ElementKind.PARAMETER) {
                    problems.add(names.get(node.as(Path.ParameterNode.class).getParameterIndex()) + ": "
                            + message(violation));
                }
            }
        }
        return problems;
    }

    private static void check(@Nullable Object value, String path, int depth, Set<String> problems) {
        if (value == null || isScalar(value.getClass())) {
            return;
        }
        if (depth > DEEPEST) {
            throw new InvalidValueException(List.of("nested over " + DEEPEST + " deep, or circular, at "
                    + path.substring(0, Math.min(80, path.length()))));
        }
        if (value instanceof Optional<?> optional) {
            check(optional.orElse(null), path, depth + 1, problems);
        } else if (value instanceof Object[] array) {
            check(Arrays.asList(array), path, depth, problems);
        } else if (value instanceof Collection<?> items) {
            int index = 0;
            for (Object item : items) {
                check(item, path + "[" + index++ + "]", depth + 1, problems);
            }
        } else if (value instanceof Map<?, ?> map) {
            map.forEach((key, item) -> check(item, path + "[" + key + "]", depth + 1, problems));
        } else {
            checkBean(value, path.isEmpty() ? "" : path + ".", depth, problems);
        }
    }

    private static void checkBean(Object bean, String prefix, int depth, Set<String> problems) {
        Shape shape = SHAPES.get(bean.getClass());
        if (shape.constrained()) {
            for (ConstraintViolation<Object> violation : Started.VALIDATOR.validate(bean)) {
                problems.add(prefix
                        + jsonPath(bean.getClass(), violation.getPropertyPath().toString()) + ": "
                        + message(violation));
            }
        }
        for (Field field : shape.nested()) {
            try {
                check(field.get(bean), prefix + jsonName(field), depth + 1, problems);
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    /** The stock messages of the two decimal bounds need an expression language, which is not on the class path. */
    private static String message(ConstraintViolation<?> violation) {
        boolean inclusive = Boolean.TRUE.equals(
                violation.getConstraintDescriptor().getAttributes().get("inclusive"));
        return violation.getMessage().replaceFirst("\\$\\{inclusive[^}]*}", inclusive ? "or equal to " : "");
    }

    private static String jsonPath(Class<?> type, String javaPath) {
        String head = javaPath.split("[.\\[]", 2)[0];
        return fieldsOf(type).stream()
                .filter(field -> field.getName().equals(head))
                .findFirst()
                .map(field -> jsonName(field) + javaPath.substring(head.length()))
                .orElse(javaPath)
                .replaceAll("\\.<[a-z ]+>", "");
    }

    private static String jsonName(Field field) {
        JsonProperty renamed = field.getAnnotation(JsonProperty.class);
        return renamed == null || renamed.value().isEmpty() ? field.getName() : renamed.value();
    }

    private static Shape shapeOf(Class<?> type) {
        if (Conventions.isPlatform(type)) {
            return new Shape(false, List.of());
        }
        List<Field> fields = fieldsOf(type);
        boolean constrained = hasConstraint(type)
                || fields.stream()
                        .anyMatch(field -> hasConstraint(field) || hasConstraintInside(field.getAnnotatedType()))
                || Arrays.stream(type.getMethods()).anyMatch(Constraints::hasConstraint)
                || Arrays.stream(type.getDeclaredMethods()).anyMatch(Constraints::hasConstraint);
        return new Shape(
                constrained,
                fields.stream()
                        .filter(field -> !isScalar(field.getType())
                                && !field.isAnnotationPresent(JsonIgnore.class)
                                && field.trySetAccessible())
                        .toList());
    }

    private static List<Field> fieldsOf(Class<?> type) {
        return Stream.<Class<?>>iterate(type, c -> c != null && !Conventions.isPlatform(c), Class::getSuperclass)
                .flatMap(c -> Arrays.stream(c.getDeclaredFields()))
                .filter(field ->
                        !field.isSynthetic() && (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
                .toList();
    }

    private static boolean hasConstraintInside(AnnotatedType type) {
        return type instanceof AnnotatedParameterizedType generic
                && Arrays.stream(generic.getAnnotatedActualTypeArguments())
                        .anyMatch(argument -> hasConstraint(argument) || hasConstraintInside(argument));
    }

    private static boolean hasConstraint(AnnotatedElement element) {
        for (Annotation annotation : element.getAnnotations()) {
            Class<?> kind = annotation.annotationType();
            Class<?> repeated = kind.getDeclaringClass();
            if (kind.isAnnotationPresent(Constraint.class)
                    || (repeated != null && repeated.isAnnotationPresent(Constraint.class))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isScalar(Class<?> type) {
        return type == String.class
                || type.isPrimitive()
                || type.isEnum()
                || type == Boolean.class
                || Number.class.isAssignableFrom(type)
                || JsonNode.class.isAssignableFrom(type);
    }

    private static final class Started {
        static final Validator VALIDATOR = Validation.byProvider(HibernateValidator.class)
                .configure()
                .ignoreXmlConfiguration()
                .messageInterpolator(new ParameterMessageInterpolator(Set.of(), Locale.ENGLISH, false))
                .buildValidatorFactory()
                .getValidator();
    }
}
