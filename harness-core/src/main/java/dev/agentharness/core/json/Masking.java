package dev.agentharness.core.json;

import java.util.List;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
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
}
