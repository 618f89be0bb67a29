package dev.agentharness.core.json;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.introspect.ClassIntrospector;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.ValueSerializerModifier;

/** Writes JSON without the values of {@link Sensitive} fields. */
final class Masking extends ValueSerializerModifier {
    private static final long serialVersionUID = 1L;

    static final JsonMapper MAPPER = Json.mapper()
            .rebuild()
            .addModule(new SimpleModule("masking").setSerializerModifier(new Masking()))
            .build();

    @Override
    public List<BeanPropertyWriter> changeProperties(
            SerializationConfig config, BeanDescription.Supplier bean, List<BeanPropertyWriter> properties) {
        properties.replaceAll(
                property -> property.getAnnotation(Sensitive.class) == null ? property : new Masked(property));
        return properties;
    }

    private static final class Masked extends BeanPropertyWriter {
        Masked(BeanPropertyWriter property) {
            super(property);
        }

        @Override
        public void serializeAsProperty(Object bean, JsonGenerator json, SerializationContext context)
                throws Exception {
            if (get(bean) instanceof String) {
                json.writeStringProperty(getName(), Sensitive.MASK);
            }
        }
    }

    static Set<String> sensitiveNames(JavaType root) {
        Set<String> names = new HashSet<>();
        Set<JavaType> seen = new HashSet<>();
        Deque<JavaType> open = new ArrayDeque<>(List.of(root));
        ClassIntrospector classes = Json.mapper().serializationConfig().classIntrospectorInstance();
        while (!open.isEmpty()) {
            JavaType type = open.pop();
            Class<?> raw = type.getRawClass();
            if (!seen.add(type)) {
                continue;
            }
            if (type.getContentType() != null) {
                open.add(type.getContentType());
            } else if (!raw.isPrimitive() && !raw.isEnum() && !raw.getName().matches("(java|tools\\.jackson)\\..*")) {
                if (raw.isSealed()) {
                    Stream.of(raw.getPermittedSubclasses())
                            .map(Json.mapper()::constructType)
                            .forEach(open::add);
                }
                for (var property : classes.introspectForSerialization(type, classes.introspectClassAnnotations(type))
                        .findProperties()) {
                    var accessor = property.getAccessor();
                    if (accessor != null && accessor.hasAnnotation(Sensitive.class)) {
                        names.add(property.getName());
                    }
                    open.add(property.getPrimaryType());
                }
            }
        }
        return Set.copyOf(names);
    }
}
