package dev.agentharness.core.json;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.agentharness.core.error.InvalidValueException;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotEmpty;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Size;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A method's parameters as the properties of one JSON object, with their descriptions and constraints. */
public final class MethodArguments {
    private final Method method;
    private final List<String> names = new ArrayList<>();
    private final Map<String, JsonType<?>> types = new LinkedHashMap<>();
    private final Set<String> sensitive = new HashSet<>();
    private final JsonSchema schema;

    /** Parameters of the class {@code supplied} are not in the JSON: the caller fills them in. */
    public MethodArguments(Method method, Class<?> supplied) {
        this.method = method;
        Map<String, JsonSchema> properties = new LinkedHashMap<>();
        List<String> required = new ArrayList<>();
        for (Parameter parameter : method.getParameters()) {
            String name = parameter.getType() == supplied ? "" : nameOf(parameter);
            names.add(name);
            if (!name.isEmpty()) {
                JsonType<?> type = JsonType.of(parameter.getParameterizedType());
                types.put(name, type);
                properties.put(name, describe(type.schema().tree(), parameter));
                if (!isOptional(parameter)) {
                    required.add(name);
                }
                if (parameter.isAnnotationPresent(Sensitive.class)) {
                    sensitive.add(name);
                }
            }
        }
        this.schema = JsonSchema.objectOf(properties, required);
    }

    public JsonSchema schema() {
        return schema;
    }

    /**
     * The values for a call, with null for the supplied parameters.
     *
     * @throws InvalidValueException naming every wrong parameter
     */
    public @Nullable Object[] read(Object target, JsonNode conformed) {
        @Nullable Object[] values = new Object[names.size()];
        List<String> problems = new ArrayList<>();
        for (int i = 0; i < values.length; i++) {
            String name = names.get(i);
            JsonType<?> type = types.get(name);
            try {
                values[i] = type == null
                        ? null
                        : conformed.hasNonNull(name)
                                ? type.parse(conformed.get(name).toString())
                                : type.fromTree(JsonNodeFactory.instance.nullNode());
            } catch (InvalidValueException e) {
                e.problems().forEach(problem -> problems.add(name + ": " + problem));
            }
        }
        if (problems.isEmpty()) {
            problems.addAll(Constraints.violations(target, method, values, names));
        }
        if (!problems.isEmpty()) {
            throw new InvalidValueException(problems);
        }
        return values;
    }

    /** The names of the {@link Sensitive} parameters, and of such fields within any parameter. */
    public Set<String> sensitiveNames() {
        Set<String> all = new HashSet<>(sensitive);
        types.values().forEach(type -> all.addAll(type.sensitiveNames()));
        return Set.copyOf(all);
    }

    /** The arguments without what is {@link Sensitive}. */
    public JsonNode masked(JsonNode conformed) {
        ObjectNode shown = Json.object();
        types.forEach((name, type) -> {
            if (conformed.has(name)) {
                shown.set(
                        name, sensitive.contains(name) ? Json.tree(Sensitive.MASK) : masked(type, conformed.get(name)));
            }
        });
        return shown;
    }

    private static <T> JsonNode masked(JsonType<T> type, JsonNode value) {
        return type.masked().toTree(type.fromTree(value));
    }

    private String nameOf(Parameter parameter) {
        JsonProperty named = parameter.getAnnotation(JsonProperty.class);
        if (named != null && !named.value().isEmpty()) {
            return named.value();
        }
        if (!parameter.isNamePresent()) {
            throw new IllegalArgumentException("The parameters of " + method
                    + " have no names. Compile with -parameters, or name each with @JsonProperty.");
        }
        return parameter.getName();
    }

    private static boolean isOptional(Parameter parameter) {
        return parameter.getType() == Optional.class
                || Stream.of(
                                parameter.getAnnotations(),
                                parameter.getAnnotatedType().getAnnotations())
                        .flatMap(Arrays::stream)
                        .anyMatch(annotation ->
                                annotation.annotationType().getSimpleName().equals("Nullable"));
    }

    private static JsonSchema describe(ObjectNode schema, Parameter parameter) {
        String size = schema.path("type").asString("").equals("array") ? "Items" : "Length";
        for (Annotation annotation : parameter.getAnnotations()) {
            if (annotation instanceof JsonPropertyDescription description) {
                schema.put("description", description.value());
            } else if (annotation instanceof Min min) {
                schema.put("minimum", min.value());
            } else if (annotation instanceof Max max) {
                schema.put("maximum", max.value());
            } else if (annotation instanceof Size bounds) {
                schema.put("min" + size, bounds.min()).put("max" + size, bounds.max());
            } else if (annotation instanceof NotBlank || annotation instanceof NotEmpty) {
                schema.put("min" + size, Math.max(1, schema.path("min" + size).asInt(0)));
            } else if (annotation instanceof Pattern pattern && pattern.flags().length == 0) {
                schema.put("pattern", pattern.regexp());
            }
        }
        return JsonSchema.of(schema);
    }
}
