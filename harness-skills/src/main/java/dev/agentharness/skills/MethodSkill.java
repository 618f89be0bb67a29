package dev.agentharness.skills;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.json.JsonSchema;
import dev.agentharness.core.json.JsonType;
import dev.agentharness.core.json.MethodArguments;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A skill that calls a method of an existing object. */
final class MethodSkill extends BaseSkill<JsonNode, Object> {
    private final Object target;
    private final Method method;
    private final MethodArguments arguments;

    @SuppressWarnings("unchecked") // What the method returns is of its return type.
    private MethodSkill(Object target, Method method) {
        super(specOf(method), JsonType.of(JsonNode.class), (JsonType<Object>)
                JsonType.of(method.getReturnType() == void.class ? Void.class : method.getGenericReturnType()));
        if (Modifier.isStatic(method.getModifiers())
                || Modifier.isPrivate(method.getModifiers())
                || Future.class.isAssignableFrom(method.getReturnType())) {
            // A private method of a proxied bean would run on the empty proxy, and a future would be recorded before
            // its work is done.
            throw new IllegalArgumentException(
                    method + " cannot be a skill: it must be a blocking instance method that is not private.");
        }
        if (Modifier.isFinal(method.getModifiers())
                && target.getClass() != method.getDeclaringClass()
                && target.getClass().getName().contains("$$")) {
            throw new IllegalArgumentException(
                    method + " is final, so it would run on the empty proxy and without its advice. Remove \"final\".");
        }
        method.setAccessible(true);
        this.target = target;
        this.method = method;
        this.arguments = new MethodArguments(method, SkillContext.class);
    }

    /** Looks through superclasses and interfaces, since a proxy's own methods carry no annotations. */
    static List<Skill<?, ?>> allOf(Object target) {
        Map<String, Method> found = new TreeMap<>();
        ancestors(target.getClass())
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
                .filter(method -> method.isAnnotationPresent(SkillMethod.class) && !method.isBridge())
                .forEach(method ->
                        found.putIfAbsent(method.getName() + Arrays.toString(method.getParameterTypes()), method));
        if (found.isEmpty()) {
            throw new IllegalArgumentException(target.getClass().getName() + " has no method with @SkillMethod."
                    + (Proxy.isProxyClass(target.getClass())
                            ? " It is a proxy for "
                                    + Arrays.toString(target.getClass().getInterfaces())
                                    + ", so mark the interface's methods."
                            : ""));
        }
        return found.values().stream()
                .<Skill<?, ?>>map(method -> new MethodSkill(target, method))
                .sorted(Comparator.comparing(skill -> skill.spec().name()))
                .toList();
    }

    private static Stream<Class<?>> ancestors(Class<?> type) {
        return Stream.concat(
                Stream.of(type),
                Stream.<Class<?>>concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
                        .flatMap(MethodSkill::ancestors));
    }

    private static SkillSpec specOf(Method method) {
        SkillMethod marked = requireNonNull(method.getAnnotation(SkillMethod.class));
        SkillSpec spec = SkillSpec.of(
                        marked.name().isEmpty() ? method.getName() : marked.name(),
                        marked.description(),
                        marked.effect())
                .withRoles(marked.roles());
        return marked.approval() ? spec.withApproval() : spec;
    }

    @Override
    public JsonSchema inputSchema() {
        return arguments.schema();
    }

    @Override
    public JsonNode validate(@Nullable JsonNode input) {
        JsonNode conformed = arguments.schema().conform(super.validate(input));
        arguments.read(target, conformed);
        return conformed;
    }

    @Override
    public JsonNode masked(JsonNode input) {
        return arguments.masked(input);
    }

    @Override
    public Set<String> sensitiveNames() {
        return arguments.sensitiveNames();
    }

    @Override
    protected Object doExecute(JsonNode input, SkillContext context) throws Exception {
        @Nullable Object[] values = arguments.read(target, input);
        Class<?>[] types = method.getParameterTypes();
        Arrays.setAll(values, i -> types[i] == SkillContext.class ? context : values[i]);
        try {
            return method.invoke(target, values);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof Exception thrown ? thrown : e;
        }
    }
}
